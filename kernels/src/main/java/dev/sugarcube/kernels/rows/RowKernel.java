package dev.sugarcube.kernels.rows;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Lines;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.common.Unrolling;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Maps each line of a tensor to one of another, by a function of the whole line. A team of items takes a line. */
public record RowKernel<T extends Number>(
        ElementType<T> type,
        DeviceArray in,
        Lines inLines,
        DeviceArray out,
        Lines outLines,
        Striping striping,
        @Comptime boolean isOneTile,
        Function<T> function)
        implements GridKernel {
    interface Function<T> extends Serializable {
        void apply(Team<T> team);
    }

    /** How a team gets at its line. */
    record Team<T>(Row.Member member, Line line, IntFunction<T> element, Consumer<Row<T>> output) {
        Row<T> read() {
            return Row.read(member, line, element);
        }

        /** For a rare second attempt, which should not cost the first any registers. */
        Row<T> stream() {
            return Row.read(member.streaming(), line, element);
        }

        void write(Row<T> result) {
            output.accept(result);
        }
    }

    /** The words that an item holds, and the most that leave room for a group of the largest size. */
    private static final int USUAL_WORDS = 16;

    private static final int MOST_WORDS = 32;

    /** Checks what all such calls demand of their tensors, and gives the type to compute in. */
    public static RealType<?> check(Arguments arguments, Tensor<?> in, Tensor<?> out, int axis) {
        RealType<?> type = arguments.requireReal("in", in.array());
        arguments.requireAxis(in.layout(), axis);
        arguments.requireType("out", out.array(), "in", in.array());
        arguments.requireShape("out", out, Arguments.shape(in), () -> "in has shape " + Arguments.describe(in));
        arguments.requireWritable("out", out);
        arguments.requireApartOrSame(out, in);
        return type;
    }

    static <T extends Number> void map(
            Launcher on, ElementType<T> type, Tensor<?> in, Tensor<?> out, int axis, Function<T> function) {
        if (in.layout().elementCount() == 0) {
            return;
        }
        Lines lines = Lines.of(in.layout(), axis);
        Striping striping = stripingFor(on, lines, type.words());
        int groupSize = Math.max(GroupSizes.usual(on), striping.members());
        boolean isOneTile = lines.length() <= striping.tileLength();
        on.unchecked()
                .launch(
                        Grid.of(Math.ceilDiv(lines.count(), groupSize / striping.members()), groupSize),
                        new RowKernel<>(
                                type,
                                in.array(),
                                lines,
                                out.array(),
                                Lines.of(out.layout(), axis),
                                striping,
                                isOneTile,
                                function));
    }

    private static Striping stripingFor(Launcher on, Lines lines, int words) {
        int runLength = lines.isDense() && lines.length() % Striping.WIDE == 0 ? Striping.WIDE : 1;
        int usual = USUAL_WORDS / words;
        int wanted = lines.lieSideBySide() ? 1 : Integer.highestOneBit(2 * Math.ceilDiv(lines.length(), usual) - 1);
        int members = Math.min(wanted, GroupSizes.largest(on));
        if (!Unrolling.suits(on.device().info())) {
            return new Striping(members, 1, 1);
        }
        int perMember = wanted == members * (MOST_WORDS / USUAL_WORDS) ? MOST_WORDS / words : usual;
        return new Striping(members, perMember / runLength, runLength);
    }

    @Override
    public void run(Item item) {
        int number = item.globalIndex() / striping.members();
        // A team without a line repeats the last, since it must reach the same barriers as the others.
        Line line = inLines.get(Math.min(number, inLines.count() - 1));
        Row.Member member = new Row.Member(item, striping, line.length(), isOneTile);
        function.apply(new Team<>(member, line, index -> type.get(in, index), result -> {
            if (number < inLines.count()) {
                result.write(outLines.get(number), (value, index) -> type.set(out, index, value));
            }
        }));
    }
}
