package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Lines;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.types.ElementType;

/** An array with the lines that a kernel takes of it. */
public record ArrayLines(DeviceArray array, Lines lines) {
    public static ArrayLines of(Tensor<?> tensor, int axis) {
        return new ArrayLines(tensor.array(), Lines.of(tensor.layout(), axis));
    }

    /** The whole array, as one line. */
    public static ArrayLines of(DeviceArray array) {
        return rows(array, 1, array.length());
    }

    /** Dense lines, one after another. */
    public static ArrayLines rows(DeviceArray array, int count, int length) {
        return new ArrayLines(array, Lines.of(Layout.of(count, length), 1));
    }

    /** Dense lines in a temporary array. */
    public static ArrayLines scratch(Scratch scratch, ElementType<?> type, int count, int length) {
        return rows(scratch.array(type, (long) count * length), count, length);
    }

    public ElementType<?> type() {
        return ElementType.of(array);
    }

    public int count() {
        return lines.count();
    }

    public int length() {
        return lines.length();
    }

    /** The bits of a member's share of a tile, with padding past the line's end. */
    <T extends Number> Registers<T> load(
            int line, int start, Striping shares, int member, ElementType<T> bits, Number padding) {
        return shares.load(
                lines.get(line),
                start,
                member,
                bits.cast(padding),
                (index, _) -> bits.cast(ElementType.loadBits(array, index)));
    }

    /** One of the lines, for a kernel. */
    public View get(int number) {
        return new View(array, lines.get(number));
    }

    /** Moves the elements of one line unchanged, by their positions. */
    public record View(DeviceArray array, Line line) {
        public Number bits(int position) {
            return ElementType.loadBits(array, line.index(position));
        }

        public void setBits(int position, Number bits) {
            ElementType.storeBits(array, line.index(position), bits);
        }
    }
}
