package dev.sugarcube.kernels.reduce;

import dev.sugarcube.Comptime;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Lines;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.SideBySide;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.types.Packing;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Combines each part of each line into one value, in any order. A team of items takes a part.
 *
 * @param isInterleaved whether neighbouring items take neighbouring lines. Each member of a team then has its own result.
 */
public record ReduceKernel<T>(
        Monoid<T> monoid,
        Lines lines,
        Terms<T> source,
        Striping striping,
        int parts,
        int tilesPerPart,
        @Comptime boolean isInterleaved,
        Sink<T> sink)
        implements GridKernel {
    /** Takes the result of a part. Those of one line have consecutive numbers. */
    public interface Sink<T> extends Serializable {
        void accept(int number, T result);
    }

    /** Lines are split until there are about so many groups, which keeps a large GPU busy to the end. */
    private static final int GROUPS = 1 << 13;

    /** Here each item leaves a result, so there are fewer. */
    private static final int INTERLEAVED_GROUPS = 1 << 12;

    private static final int RUNS = 4;

    /** Such a line is cut into shorter parts. Each is then done sooner, so less of the GPU idles at the end. */
    private static final int LONG_LINE = 1 << 20;

    private static final int MIN_TILES_PER_PART = 4;
    private static final int MIN_TILES_PER_LONG_PART = 2;
    private static final int SHORT_LINE = 4;
    private static final int TINY_TEAM = 4;
    private static final int SMALL_TEAM = 16;

    /** Interleaved lines that are fewer than this take turns in a subgroup, if they are at least this long. */
    private static final int FEW_LINES = 32;

    private static final int MIN_INTERLEAVED_LENGTH = 1 << 16;

    /** An item takes a whole line, with no loop, so that the compiler can give it several. */
    private record ShortLines<T>(
            Monoid<T> monoid, Lines lines, @Comptime int length, Line.Source<T> source, Sink<T> sink)
            implements Kernel1D {
        @Override
        public void run(int number) {
            Line line = lines.get(number);
            Registers<T> values = Registers.generate(length, position -> source.at(line.index(position), position));
            sink.accept(number, monoid.combine(monoid.identity(), values.fold(monoid.combiner())));
        }
    }

    /** Gives the sink one result for each line. They depend on the shape and the subgroup size, and never on timing. */
    public static <T> void reduce(Launcher on, Monoid<T> monoid, Lines lines, Terms<T> source, Sink<T> sink) {
        if (on.device().info().runsInJvm()) {
            CpuReduce.reduce(on, monoid, lines, source, sink);
            return;
        }
        if (lines.length() > 0 && lines.length() <= SHORT_LINE && lines.count() >= GROUPS / SMALL_TEAM) {
            on.forEach(lines.count(), new ShortLines<>(monoid, lines, lines.length(), source, sink));
            return;
        }
        boolean isInterleaved =
                lines.lieSideBySide() || (lines.areInterleaved() && lines.length() >= MIN_INTERLEAVED_LENGTH);
        boolean isLong = lines.length() >= LONG_LINE && !isInterleaved;
        int groupSize = GroupSizes.usual(on);
        Striping striping = isInterleaved
                ? new Striping(lines.count() < FEW_LINES ? FEW_LINES : 1, RUNS * Striping.WIDE, 1)
                : new Striping(teamFor(lines, groupSize), RUNS, Striping.WIDE);
        int tiles = Math.max(1, Math.ceilDiv(lines.length(), striping.tileLength()));
        int teams = groupSize / striping.members();
        int wantedParts = Math.max(1, (isInterleaved ? INTERLEAVED_GROUPS : GROUPS) * teams / lines.count());
        int tilesPerPart =
                Math.max(isLong ? MIN_TILES_PER_LONG_PART : MIN_TILES_PER_PART, Math.ceilDiv(tiles, wantedParts));
        int parts = Math.ceilDiv(tiles, tilesPerPart);
        int results = isInterleaved ? parts * striping.members() : parts;
        Grid grid = isInterleaved
                ? Grid.covering(lines.count() * results, groupSize)
                : Grid.of(Math.ceilDiv(lines.count(), teams) * parts, groupSize);
        if (results == 1) {
            on.launch(
                    grid,
                    new ReduceKernel<>(monoid, lines, source, striping, parts, tilesPerPart, isInterleaved, sink));
            return;
        }
        try (Scratch scratch = new Scratch(on)) {
            Packing<T> packing = monoid.packing();
            IntArray partials = scratch.ints((long) lines.count() * results * packing.words());
            Sink<T> keep = (number, result) -> packing.write(partials, number, result);
            Runnable first = () -> on.launch(
                    grid,
                    new ReduceKernel<>(monoid, lines, source, striping, parts, tilesPerPart, isInterleaved, keep));
            Consumer<Launcher> second = launcher -> reduce(
                    launcher,
                    monoid,
                    Lines.of(Layout.of(lines.count(), results), 1),
                    (index, _) -> packing.read(partials, index),
                    sink);
            if (SideBySide.suits(
                    on, Objects.hash(packing.getClass(), monoid.combiner().getClass(), sink.getClass()))) {
                SideBySide.run(on, first, List.of(second));
            } else {
                first.run();
            }
            second.accept(on);
        }
    }

    /** Each size of a team is compiled apart, so there are few. Where lines are few, a member takes less than a tile. */
    private static int teamFor(Lines lines, int groupSize) {
        boolean areFew = lines.count() <= GROUPS / SMALL_TEAM;
        int length = lines.length();
        if (length >= groupSize * (areFew ? 2 : RUNS * Striping.WIDE)) {
            return groupSize;
        }
        int perMember = areFew ? 2 : 2 * RUNS * Striping.WIDE;
        return length >= SMALL_TEAM * perMember ? SMALL_TEAM : length >= SMALL_TEAM * 2 ? TINY_TEAM : 1;
    }

    @Override
    public void run(Item item) {
        int members = striping.members();
        if (isInterleaved) {
            int number = item.globalIndex() % lines.count();
            int result = item.globalIndex() / lines.count();
            if (result < parts * members) {
                sink.accept(number * parts * members + result, combine(number, result / members, result % members));
            }
            return;
        }
        int part = item.groupIndex() % parts;
        int number = item.groupIndex() / parts * (item.groupSize() / members) + item.localIndex() / members;
        int member = item.localIndex() & (members - 1);
        T own = monoid.identity();
        if (number < lines.count()) {
            own = combine(number, part, member);
        }
        T total = monoid.forFirstOfTeam(item, members, own);
        if (member == 0 && number < lines.count()) {
            sink.accept(number * parts + part, total);
        }
    }

    private T combine(int number, int part, int member) {
        return source.combine(monoid, new Terms.Share(striping, lines.get(number), part, tilesPerPart, member));
    }
}
