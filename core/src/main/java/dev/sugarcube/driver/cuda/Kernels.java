package dev.sugarcube.driver.cuda;

import dev.sugarcube.compiler.emit.ptx.PtxEntry;
import dev.sugarcube.compiler.ir.abi.TensorMap;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Struct;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Lays out a dispatch for CUDA, one at a time, in memory that the next one overwrites. CUDA copies what it is given. */
final class Kernels {
    private static final int MAX_ARGUMENT_BYTES = 32_764;

    /** The three counts of blocks come first, and the arguments from here on, aligned for any of them. */
    private static final int ARGUMENTS = 64;

    private final Cuda cuda;
    private final Arena arena = Arena.ofAuto();
    private final MemorySegment memory = arena.allocate(ARGUMENTS + MAX_ARGUMENT_BYTES, ARGUMENTS);
    private final ByteBuffer bytes = memory.asByteBuffer().order(ByteOrder.nativeOrder());

    private final TensorMaps tensorMaps;

    /** The addresses of the arguments and of each tensor map. CUDA reads as many as the entry has parameters. */
    private final MemorySegment parameters = arena.allocate(ValueLayout.JAVA_LONG, 1 + TensorMaps.MAX_COUNT);

    private final Struct.Instance node = Structs.KERNEL_NODE
            .allocate(arena)
            .set("blockDimY", 1)
            .set("blockDimZ", 1)
            .set("kernelParams", parameters.address());

    Kernels(Cuda cuda) {
        this.cuda = cuda;
        this.tensorMaps = new TensorMaps(cuda, arena);
        parameters.setAtIndex(ValueLayout.JAVA_LONG, 0, memory.address() + ARGUMENTS);
        for (int i = 0; i < TensorMaps.MAX_COUNT; i++) {
            parameters.setAtIndex(ValueLayout.JAVA_LONG, 1L + i, tensorMaps.addressOf(i));
        }
    }

    void launch(Dispatch dispatch, long stream) {
        CudaPipeline pipeline = (CudaPipeline) dispatch.pipeline();
        layOut(dispatch);
        cuda.call(
                Api.LAUNCH_KERNEL,
                pipeline.function,
                blocks(0),
                blocks(1),
                blocks(2),
                pipeline.entry.threads(pipeline.signature),
                1,
                1,
                pipeline.entry.sharedBytes(),
                stream,
                parameters.address(),
                0);
    }

    /** Returns all that can differ between two dispatches of one pipeline. */
    MemorySegment layOut(Dispatch dispatch) {
        CudaPipeline pipeline = (CudaPipeline) dispatch.pipeline();
        bytes.position(ARGUMENTS);
        pipeline.entry.arguments().write(bytes, buffer -> Memory.addressOf(dispatch.span(buffer)), dispatch.scalars());
        // These follow from the arguments.
        List<TensorMap> maps = pipeline.signature.tensorMaps();
        for (int i = 0; i < maps.size(); i++) {
            tensorMaps.encode(i, maps.get(i), dispatch);
        }
        switch (dispatch.groups()) {
            case Groups.Counted(int x, int y, int z)
            when pipeline.entry.blocks() == PtxEntry.Blocks.PAIRED -> {
                setBlocks(x + x % 2, y, z);
                putCounts(pipeline.entry, x);
            }
            case Groups.Counted(int x, int y, int z) -> setBlocks(x, y, z);
            case Groups.Indirect(Span counts) -> {
                setBlocks(pipeline.residentBlocks, 1, 1);
                putCounts(pipeline.entry, Memory.addressOf(counts));
            }
        }
        return memory.asSlice(0, bytes.position());
    }

    /** The address of the parameters of a graph's node, for the dispatch that was laid out last. */
    long nodeOf(Dispatch dispatch) {
        CudaPipeline pipeline = (CudaPipeline) dispatch.pipeline();
        return node.set("func", pipeline.function)
                .set("gridDimX", blocks(0))
                .set("gridDimY", blocks(1))
                .set("gridDimZ", blocks(2))
                .set("blockDimX", pipeline.entry.threads(pipeline.signature))
                .set("sharedMemBytes", pipeline.entry.sharedBytes())
                .address();
    }

    private void putCounts(PtxEntry entry, long counts) {
        while (bytes.position() < ARGUMENTS + entry.countsOffset()) {
            bytes.put((byte) 0);
        }
        bytes.putLong(counts);
    }

    private void setBlocks(int x, int y, int z) {
        bytes.putInt(0, x).putInt(Integer.BYTES, y).putInt(2 * Integer.BYTES, z);
    }

    private int blocks(int axis) {
        return bytes.getInt(axis * Integer.BYTES);
    }
}
