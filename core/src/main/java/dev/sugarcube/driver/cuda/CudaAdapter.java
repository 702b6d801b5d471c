package dev.sugarcube.driver.cuda;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.emit.ptx.PtxTarget;
import dev.sugarcube.compiler.frontend.heap.LocalArrays;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.AdapterKind;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Limits;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A GPU that CUDA lists. Asking about it makes no context. */
final class CudaAdapter implements Adapter {
    private static final int MAX_NAME_BYTES = 256;

    /** An array's address and length take at most half of this, which leaves room for captured values. */
    private static final int ARGUMENT_BYTES_PER_BUFFER = 32;

    private static final int MAX_THREADS_PER_MULTIPROCESSOR = 2048;

    /** Half of what CUDA allows a thread, since spilled registers count too. */
    private static final int MAX_LOCAL_BYTES = 256 << 10;

    private final Cuda cuda;
    private final int device;
    private final String name;
    private final int architecture;
    private final int multiprocessors;
    private final Limits limits;

    CudaAdapter(Cuda cuda, int ordinal) {
        this.cuda = cuda;
        this.device = (int) cuda.get(Api.DEVICE_GET, ordinal);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(MAX_NAME_BYTES + 1);
            cuda.call(Api.DEVICE_GET_NAME, text.address(), MAX_NAME_BYTES, device);
            this.name = text.getString(0);
        }
        this.architecture = 10 * attribute(Code.DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                + attribute(Code.DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        this.multiprocessors = attribute(Code.DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        long memory = cuda.get(Api.DEVICE_TOTAL_MEM, device);
        this.limits = new Limits(
                memory,
                memory,
                Math.min(
                        attribute(Code.DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                        attribute(Code.DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)),
                attribute(Code.DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                Shape.MAX_SUBGROUP_SIZE,
                attribute(Code.DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                target().maxArgumentBytes() / ARGUMENT_BYTES_PER_BUFFER,
                false,
                false,
                true);
    }

    private int attribute(Code attribute) {
        return (int) cuda.get(Api.DEVICE_GET_ATTRIBUTE, attribute.value(), device);
    }

    /** Why the device cannot be used, or null. */
    @Nullable
    String shortfall() {
        if (architecture < PtxTarget.OLDEST_ARCHITECTURE) {
            return "is sm_" + architecture + ", and the cuda driver needs sm_" + PtxTarget.OLDEST_ARCHITECTURE
                    + " or later";
        }
        return attribute(Code.DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING) == 0 ? "lacks unified addressing" : null;
    }

    private PtxTarget target() {
        return new PtxTarget(architecture, cuda.version());
    }

    @Override
    public boolean hasExactFma() {
        return true;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public AdapterKind kind() {
        return attribute(Code.DEVICE_ATTRIBUTE_INTEGRATED) == 0 ? AdapterKind.DISCRETE : AdapterKind.INTEGRATED;
    }

    @Override
    public String identity() {
        return "cuda " + name + " sm_" + architecture + " " + cuda.version();
    }

    @Override
    public Set<Feature> features() {
        return target().features();
    }

    @Override
    public OptionalInt computeUnits() {
        return OptionalInt.of(multiprocessors);
    }

    @Override
    public MatrixUnits matrixUnits() {
        return target().matrixUnits();
    }

    @Override
    public Limits limits() {
        return limits;
    }

    /** The driver reserves that much for every thread that the GPU can hold, which may take half of its memory. */
    @Override
    public int localBytes() {
        long share = limits.memoryBytes() / 2 / multiprocessors / MAX_THREADS_PER_MULTIPROCESSOR;
        return Math.clamp(Long.highestOneBit(share), LocalArrays.PORTABLE_BYTES, MAX_LOCAL_BYTES);
    }

    @Override
    public boolean hasWatchdog() {
        return attribute(Code.DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
    }

    @Override
    public Backend open() {
        Context context;
        try {
            context = Context.retain(cuda, device);
        } catch (SugarcubeException e) {
            throw unopened(e);
        }
        try {
            return context.call(() -> new CudaBackend(context, target(), multiprocessors));
        } catch (SugarcubeException e) {
            context.release();
            throw unopened(e);
        }
    }

    private SugarcubeException unopened(SugarcubeException cause) {
        return new SugarcubeException(
                "Cannot use " + name + ": "
                        + String.valueOf(cause.getMessage()).lines().findFirst().orElse("")
                        + "\nFix: if a CUDA device was lost in this process, restart it. Else see in nvidia-smi whether"
                        + " another process holds the GPU or its memory.",
                cause);
    }
}
