package dev.sugarcube.driver.cuda;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.ptx.PtxEntry;
import dev.sugarcube.driver.Pipeline;
import java.lang.foreign.Arena;
import java.util.function.Consumer;

/** A module with one kernel. */
final class CudaPipeline implements Pipeline {
    /** A kernel must ask for more shared memory than this. */
    private static final int DEFAULT_SHARED_BYTES = 48 * 1024;

    final PtxEntry entry;
    final Signature signature;
    final long function;

    /** For an indirect kernel, the blocks that the device can run at once. They take the real groups in turns. */
    final int residentBlocks;

    private final Context context;
    private final long module;
    private final Consumer<CudaPipeline> closing;

    /** The context is current. The action runs before the module is unloaded. */
    CudaPipeline(
            Context context,
            byte[] cubin,
            PtxEntry entry,
            Signature signature,
            int multiprocessors,
            Consumer<CudaPipeline> closing) {
        this.context = context;
        this.entry = entry;
        this.signature = signature;
        this.closing = closing;
        Cuda cuda = context.cuda();
        try (Arena arena = Arena.ofConfined()) {
            module = Cubins.load(cuda, cubin, signature.name());
            try {
                function = cuda.get(
                        Api.MODULE_GET_FUNCTION,
                        module,
                        arena.allocateFrom(entry.name()).address());
                if (entry.sharedBytes() > DEFAULT_SHARED_BYTES) {
                    cuda.call(
                            Api.FUNC_SET_ATTRIBUTE,
                            function,
                            Code.FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES.value(),
                            entry.sharedBytes());
                }
                int each = entry.blocks() == PtxEntry.Blocks.INDIRECT
                        ? (int) cuda.get(Api.OCCUPANCY, function, entry.threads(signature), entry.sharedBytes())
                        : 0;
                residentBlocks = Math.max(1, each) * multiprocessors;
            } catch (RuntimeException | Error e) {
                cuda.release(Api.MODULE_UNLOAD, module);
                throw e;
            }
        }
    }

    @Override
    public void close() {
        context.cleanUp(() -> {
            closing.accept(this);
            context.cuda().release(Api.MODULE_UNLOAD, module);
        });
    }
}
