package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.ElementType;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lines of keys, and of what moves with them.
 *
 * @param values null in an input if those are the keys' positions, and in an output if none are wanted
 */
public record Entries(ArrayLines keys, @Nullable ArrayLines values) {
    public static Entries of(DeviceArray keys, @Nullable DeviceArray values) {
        return new Entries(ArrayLines.of(keys), values == null ? null : ArrayLines.of(values));
    }

    public int count() {
        return keys.count();
    }

    public int length() {
        return keys.length();
    }

    /** The type of what {@link Row#value} gives. */
    ElementType<?> valueBits() {
        return values == null ? ElementType.ints() : values.type().bitsType();
    }

    boolean overlaps(Entries others) {
        return arrays().anyMatch(own -> others.arrays().anyMatch(own::overlaps));
    }

    /** The classes of the arrays. */
    List<?> kind() {
        return arrays().map(Object::getClass).toList();
    }

    /** A view that promises to overwrite the whole arrays. */
    Launcher overwrittenBy(Launcher on) {
        return on.overwriting(arrays().map(Arguments::line).toArray(Tensor<?>[]::new));
    }

    private Stream<DeviceArray> arrays() {
        return Stream.of(keys, values).filter(Objects::nonNull).map(ArrayLines::array);
    }

    /** Dense lines of another length, for this input's keys and, if they are wanted, its values. */
    Entries spare(Scratch scratch, int length, boolean hasValues) {
        ElementType<?> valueType = values == null ? ElementType.ints() : values.type();
        return new Entries(
                ArrayLines.scratch(scratch, keys.type(), count(), length),
                hasValues ? ArrayLines.scratch(scratch, valueType, count(), length) : null);
    }

    /** A dense copy, which a launch makes. */
    Entries copy(Launcher on, Scratch scratch) {
        Entries copy = spare(scratch, length(), values != null);
        on.forEach(length(), count(), (position, line) -> copy.get(line).copy(position, get(line), position));
        return copy;
    }

    Row get(int line) {
        return new Row(keys.get(line), values == null ? null : values.get(line));
    }

    /** The entries of one line, as bits. */
    record Row(ArrayLines.View keys, ArrayLines.@Nullable View values) {
        Number key(int position) {
            return keys.bits(position);
        }

        Number value(int position) {
            return values == null ? Integer.valueOf(position) : values.bits(position);
        }

        void set(int position, Number key, Number value) {
            keys.setBits(position, key);
            if (values != null) {
                values.setBits(position, value);
            }
        }

        void copy(int position, Row source, int from) {
            set(position, source.key(from), source.value(from));
        }
    }
}
