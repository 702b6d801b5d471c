package dev.sugarcube.kernels.reduce;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.kernels.common.Lines;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.reduce.ReduceKernel.Sink;
import dev.sugarcube.kernels.types.Packing;

/**
 * Combines each line in its order, so the operation need not be commutative. An item takes a part of a line alone, and the
 * parts' results are reduced in turn. It needs no shared memory, and so takes values of any width.
 *
 * @param isInterleaved whether neighbouring items take neighbouring lines, not neighbouring parts
 */
public record OrderedReduce<T>(
        Monoid<T> monoid,
        Lines lines,
        Terms<T> source,
        Striping striping,
        int parts,
        int tilesPerPart,
        @Comptime boolean isInterleaved,
        Sink<T> sink)
        implements Kernel1D {
    /** A GPU's parts are short, so that neighbouring items read neighbouring memory. */
    private static final int GPU_PART = 32;

    /** Parts grow where their results would take more words. */
    private static final int MAX_PARTIAL_WORDS = 1 << 25;

    /** A CPU combines a part in one chain, whose branches it can predict. A short one rounds little. */
    private static final int CPU_PART = 1 << 10;

    /** On so many values, an item of a GPU has several vectors of narrow ones under way. */
    private static final int MANY = 1 << 22;

    private static final int NARROW_WORDS = 8;
    private static final int RUNS = 4;

    /** Gives the sink one result for each line. They depend on the layout and the kind of device, and never on timing. */
    public static <T> void reduce(Launcher on, Monoid<T> monoid, Lines lines, Terms<T> source, Sink<T> sink) {
        DeviceInfo info = on.device().info();
        Packing<T> packing = monoid.packing();
        boolean unrolls = info.isGpu()
                && packing.words() <= NARROW_WORDS
                && lines.length() >= GPU_PART
                && (long) lines.count() * lines.length() >= MANY;
        Striping striping = new Striping(1, unrolls ? RUNS : 1, info.runsInJvm() ? 1 : Striping.WIDE);
        int tiles = Math.max(1, Math.ceilDiv(lines.length(), striping.tileLength()));
        int mostParts = Math.max(1, MAX_PARTIAL_WORDS / packing.words() / lines.count());
        int tilesPerPart = Math.max(
                (info.runsInJvm() ? CPU_PART : GPU_PART) / striping.tileLength(), Math.ceilDiv(tiles, mostParts));
        int parts = Math.ceilDiv(tiles, tilesPerPart);
        try (Scratch scratch = new Scratch(on)) {
            IntArray partials = parts == 1 ? null : scratch.ints((long) lines.count() * parts * packing.words());
            Sink<T> keep = partials == null ? sink : (number, result) -> packing.write(partials, number, result);
            on.forEach(
                    lines.count() * parts,
                    new OrderedReduce<>(
                            monoid, lines, source, striping, parts, tilesPerPart, lines.areInterleaved(), keep));
            if (partials != null) {
                Lines results = Lines.of(Layout.of(lines.count(), parts), 1);
                reduce(on, monoid, results, (index, _) -> packing.read(partials, index), sink);
            }
        }
    }

    @Override
    public void run(int item) {
        int number = isInterleaved ? item % lines.count() : item / parts;
        int part = isInterleaved ? item / lines.count() : item % parts;
        Terms.Share share = new Terms.Share(striping, lines.get(number), part, tilesPerPart, 0);
        sink.accept(number * parts + part, source.combine(monoid, share));
    }
}
