package dev.sugarcube.kernels.rows;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Lines;
import dev.sugarcube.kernels.common.PowersOfTwo;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.common.Unrolling;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Maps each line of a tensor to one of another, by a function of the whole line. A team of items takes a line, or a part of it in each {@link Stage}. */
public record RowKernel<T extends Number>(
        ElementType<T> type,
        DeviceArray in,
        Lines inLines,
        DeviceArray out,
        Lines outLines,
        Striping striping,
        @Comptime boolean isOneTile,
        @Nullable Stage stage,
        Function<T> function)
        implements GridKernel {
    interface Function<T> extends Serializable {
        void apply(Team<T> team);
    }

    /** How a team gets at its line. */
    record Team<T>(Row.Member member, Line line, Supplier<T> first, IntFunction<T> element, Consumer<Row<T>> output) {
        Row<T> read() {
            return Row.read(member, line, first, element);
        }

        /** For a rare second attempt, which should not cost the first any registers. It covers the whole line. */
        Row<T> stream() {
            return Row.read(member.streaming(), line, first, element);
        }

        /** Like {@link #stream}. A member may map and write it without the others, as it gets the positions that it read. */
        Row<T> streamSingly() {
            return Row.read(member.singly(), line, first, element);
        }

        void write(Row<T> result) {
            output.accept(result);
        }
    }

    /** The words that an item holds, and the most that leave room for a group of the largest size. */
    private static final int USUAL_WORDS = 16;

    private static final int MOST_WORDS = 32;

    /** Each team reads the results of all parts of its line, a few for each member at most. */
    private static final int MAX_PARTS_PER_MEMBER = 64;

    private static final int MAX_PARTS = 512;

    /** An item alone is through with fewer tiles before further launches could start. */
    private static final int MIN_STAGED_TILES = 4;

    /** Stages have groups for so many times what a GPU runs at once. */
    private static final int WAVES = 8;

    /** Such a team gets a group to itself, so that it waits for no other. */
    private static final int LARGE_TEAM = 64;

    private static final int SHORT_LINE = 64;
    private static final int MANY_LINES = 256;

    /** Checks what all such calls demand of their tensors, and gives the input's type. */
    public static RealType<?> check(Arguments arguments, Tensor<?> in, Tensor<?> out, int axis) {
        RealType<?> type = arguments.requireReal("in", in.array());
        arguments.requireAxis(in.layout(), axis);
        arguments.requireShape("out", out, Arguments.shape(in), () -> "in has shape " + Arguments.describe(in));
        arguments.requireWritable("out", out);
        arguments.requireApartOrSame(out, in);
        return type;
    }

    /** @param reductions how many the function makes, unless it starts again */
    static <T extends Number> void map(
            Launcher on,
            ElementType<T> type,
            Tensor<?> in,
            Tensor<?> out,
            int axis,
            int reductions,
            Function<T> function) {
        if (in.layout().elementCount() == 0) {
            return;
        }
        Lines lines = Lines.of(in.layout(), axis);
        Lines outLines = Lines.of(out.layout(), axis);
        Striping whole =
                stripingFor(on, lines, type.words(), ElementType.of(in.array()).bytes());
        boolean isOneTile = lines.length() <= whole.tileLength();
        int busyItems = GroupSizes.busyItems(on.device().info());
        boolean isStaged = !isOneTile
                && lines.length() > MIN_STAGED_TILES * whole.perMember()
                && (long) lines.count() * whole.members() <= busyItems / 2;
        int stagedRuns = Math.min(whole.runs(), USUAL_WORDS / type.words() / whole.runLength());
        Striping striping = isStaged
                ? new Striping(Math.min(whole.members(), GroupSizes.usual(on)), stagedRuns, whole.runLength())
                : whole;

        int groupSize = striping.members() >= LARGE_TEAM ? striping.members() : GroupSizes.usual(on);
        int groups = Math.ceilDiv(lines.count(), groupSize / striping.members());
        if (!isStaged) {
            on.unchecked()
                    .launch(
                            Grid.of(groups, groupSize),
                            new RowKernel<>(
                                    type,
                                    in.array(),
                                    lines,
                                    out.array(),
                                    outLines,
                                    striping,
                                    isOneTile,
                                    null,
                                    function));
            return;
        }
        int tiles = Math.ceilDiv(lines.length(), striping.tileLength());
        int mostParts = Math.min(MAX_PARTS, MAX_PARTS_PER_MEMBER * striping.members());
        int tilesPerPart = Math.ceilDiv(tiles, Math.clamp(WAVES * busyItems / groupSize / groups, 1, mostParts));
        int parts = Math.ceilDiv(tiles, tilesPerPart);
        try (Scratch scratch = new Scratch(on)) {
            IntArray results = scratch.ints(((long) reductions * parts + 1) * lines.count() * type.words());
            for (int number = 0; number <= reductions; number++) {
                Stage stage = new Stage(number, reductions, lines.count(), parts, tilesPerPart, results);
                on.unchecked()
                        .launch(
                                Grid.of(groups * parts, groupSize),
                                new RowKernel<>(
                                        type,
                                        in.array(),
                                        lines,
                                        out.array(),
                                        outLines,
                                        striping,
                                        false,
                                        stage,
                                        function));
            }
        }
    }

    private static Striping stripingFor(Launcher on, Lines lines, int words, int bytes) {
        int length = lines.length();
        // An item's fixed work would outweigh its few bytes of narrow elements.
        boolean isNarrow = bytes < Integer.BYTES
                && lines.count() >= MANY_LINES
                && lines.isDense()
                && length % (2 * Striping.WIDE) == 0;
        int runLength =
                isNarrow ? 2 * Striping.WIDE : lines.isDense() && length % Striping.WIDE == 0 ? Striping.WIDE : 1;
        int usual = Math.max(wordsFor(lines, isNarrow) / words, runLength);
        int wanted = PowersOfTwo.atLeast(Math.ceilDiv(length, usual));
        int members = lines.lieSideBySide() ? 1 : Math.min(wanted, GroupSizes.largest(on));
        if (!Unrolling.suits(on.device().info())) {
            return new Striping(members, 1, 1);
        }
        int perMember = wanted == 2 * members && usual * words < MOST_WORDS ? 2 * usual : usual;
        if (isNarrow && members > LARGE_TEAM && 8L * length <= 5L * members * perMember) {
            // Half as many members need only one more run each, and leave fewer empty.
            return new Striping(members / 2, Math.ceilDiv(length, members / 2 * runLength), runLength);
        }
        // A last quarter that no member needs would cost as much as the others.
        int grain = Math.max(perMember / 4, runLength);
        int needed = Math.ceilDiv(Math.ceilDiv(length, members), grain) * grain;
        return new Striping(members, Math.min(needed, perMember) / runLength, runLength);
    }

    /** Short lines get more members, whose accesses lie closer together. */
    private static int wordsFor(Lines lines, boolean isNarrow) {
        if (isNarrow) {
            return MOST_WORDS;
        }
        return lines.length() <= SHORT_LINE && !lines.lieSideBySide() ? USUAL_WORDS / 2 : USUAL_WORDS;
    }

    @Override
    public void run(Item item) {
        int teams = item.groupSize() / striping.members();
        int groups = (inLines.count() - 1) / teams + 1;
        int number = stage == null
                ? item.globalIndex() / striping.members()
                : item.groupIndex() % groups * teams + item.localIndex() / striping.members();
        // A team without a line repeats the last, since it must reach the same barriers as the others.
        int own = Math.min(number, inLines.count() - 1);
        Line line = inLines.get(own);
        Stage.Part part = stage == null ? null : stage.part(own, item.groupIndex() / groups, own == number);
        Row.Member member = new Row.Member(item, striping, line.length(), isOneTile, part, 1);
        Supplier<T> first = () -> type.load(in, line.index(0));
        Supplier<T> kept = part == null ? first : part.keep(member, type, first);
        function.apply(new Team<>(member, line, kept, index -> type.load(in, index), result -> {
            if (number < inLines.count() && (part == null || part.writes(result.isWholeLine()))) {
                result.write(outLines.get(number), (value, index) -> ElementType.store(out, index, value));
            }
        }));
    }
}
