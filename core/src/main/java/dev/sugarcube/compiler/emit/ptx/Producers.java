package dev.sugarcube.compiler.emit.ptx;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.abi.TensorMap;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Warp specialization. A block gets one more warpgroup, whose warps start the tensor copies, so that the items only consume
 * them. Each of those producers runs the {@link RingSlice} of its own rings, as far ahead as their stages allow.
 *
 * @param programs one for each producer; empty if the items copy for themselves
 * @param multicast the rings that take the same tiles in all groups along x. Two neighbours then form a cluster, and each
 *     copies half for both.
 */
record Producers(List<List<Stmt>> programs, List<LocalArray> multicast) {
    static final int WARPGROUP = 128;

    private static final Producers NONE = new Producers(List.of(), List.of());
    private static final int WARPS = 4;

    /** A larger group would have to give up registers that it needs. */
    private static final int MAX_GROUP_SIZE = 3 * WARPGROUP;

    /** With less, two groups share a multiprocessor. They hide each other's waits, and need all its registers. */
    private static final int MIN_SHARED_BYTES = 113 << 10;

    /** What each thread of a multiprocessor's four warpgroups could have, and the steps in which registers are given. */
    private static final int REGISTERS = 512;

    private static final int REGISTER_STEP = 8;

    /** What an item needs at least beside its parts of tiles. */
    private static final int OTHER_REGISTERS = 16;

    static Producers of(Kernel kernel) {
        boolean multipliesDoubles =
                has(kernel.body(), TileOp.LOAD_DOUBLE) && kernel.shape().groupSize() % WARPGROUP == 0;
        if (!(has(kernel.body(), TileOp.MULTIPLY_IN_WARPGROUP) || multipliesDoubles)
                || !fillsMultiprocessor(kernel)
                || kernel.shape().groupSize() > MAX_GROUP_SIZE
                || needsAllRegisters(kernel)
                || kernel.shape().counts() == Shape.Counts.INDIRECT
                || !Regions.any(
                        kernel.body(),
                        stmt -> stmt instanceof Stmt.Loop loop && has(loop.body(), TileOp.COPY_TENSOR))) {
            return NONE;
        }
        List<LocalArray> rings = Rings.withTensorCopies(kernel);
        List<List<Stmt>> programs = new ArrayList<>();
        for (int warp = 0; warp < Math.min(rings.size(), WARPS); warp++) {
            List<LocalArray> own = IntStream.iterate(warp, i -> i < rings.size(), i -> i + WARPS)
                    .mapToObj(rings::get)
                    .toList();
            RingSlice slice = new RingSlice(
                    kernel,
                    step -> (step.op() == TileOp.OPEN || step.op() == TileOp.COPY_TENSOR)
                            && own.contains(Rings.of(step)));
            if (!slice.standsAlone()) {
                return NONE;
            }
            programs.add(slice.body());
        }
        return new Producers(
                programs,
                mayPair(kernel)
                        ? rings.stream()
                                .filter(ring -> isSameAlongX(kernel, ring))
                                .toList()
                        : List.of());
    }

    private static boolean fillsMultiprocessor(Kernel kernel) {
        return kernel.localArrays().stream()
                        .filter(LocalArray::isShared)
                        .mapToLong(
                                array -> (long) array.length() * array.element().bytes())
                        .sum()
                > MIN_SHARED_BYTES;
    }

    private static boolean has(List<Stmt> region, TileOp op) {
        return Regions.any(region, stmt -> stmt instanceof TileStep step && step.op() == op);
    }

    /** The assembler would else run the products one at a time. */
    private static boolean needsAllRegisters(Kernel kernel) {
        int items = kernel.shape().groupSize();
        return items > WARPGROUP
                && Regions.all(kernel.body(), Stmt.Loop.class).stream()
                        .filter(loop -> multiplies(loop) && !Regions.any(loop.body(), Producers::multiplies))
                        .anyMatch(loop -> tileRegisters(loop) + OTHER_REGISTERS > itemsRegisters(kernel));
    }

    private static boolean multiplies(Stmt stmt) {
        return stmt instanceof Stmt.Loop loop && has(loop.body(), TileOp.MULTIPLY_IN_WARPGROUP);
    }

    private static int tileRegisters(Stmt.Loop loop) {
        return Regions.localArrays(loop.body()).stream()
                .filter(PtxAddresses::isInRegisters)
                .mapToInt(array -> array.length() * array.element().bytes() / Integer.BYTES)
                .sum();
    }

    /** What a producer's threads keep beside a group of several warpgroups. */
    static int ownRegisters(Kernel kernel) {
        boolean hasTwo = kernel.shape().groupSize() == 2 * WARPGROUP;
        // Finding a window and its taps takes more.
        if (TensorMap.allIn(kernel).stream().anyMatch(map -> !map.spatialAxes().isEmpty())) {
            return hasTwo ? 72 : 80;
        }
        return hasTwo ? 40 : 32;
    }

    /** What each item then has. */
    static int itemsRegisters(Kernel kernel) {
        int warpgroups = kernel.shape().groupSize() / WARPGROUP;
        int atLaunch = roundDown(REGISTERS / (warpgroups + 1)) * (warpgroups + 1);
        return roundDown((atLaunch - ownRegisters(kernel)) / warpgroups);
    }

    private static int roundDown(int registers) {
        return registers / REGISTER_STEP * REGISTER_STEP;
    }

    /** The groups of a cluster wait for each other's stages, so one must not wait for the other's atomics too. */
    private static boolean mayPair(Kernel kernel) {
        return kernel.shape().counts() == Shape.Counts.AXES
                && kernel.atomicMemories().stream()
                        .noneMatch(memory -> memory instanceof Buffer && !memory.equals(Buffer.FAULTS));
    }

    private static boolean isSameAlongX(Kernel kernel, LocalArray ring) {
        RingSlice slice = new RingSlice(kernel, step -> step.op() != TileOp.RELEASE && Rings.of(step) == ring);
        return slice.standsAlone() && !slice.asks(Coordinate.GROUP_X);
    }

    boolean exist() {
        return !programs.isEmpty();
    }

    boolean formPairs() {
        return !multicast.isEmpty();
    }
}
