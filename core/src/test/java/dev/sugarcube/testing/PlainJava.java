package dev.sugarcube.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The oracle: a kernel must leave what the same lambda leaves when a plain loop calls it. */
public final class PlainJava {
    private PlainJava() {}

    /**
     * Runs one item for each element of {@code input} and compares the outputs bit for bit.
     *
     * @param output a primitive array with an equal share for each item; it is copied, not changed
     * @param kernel makes the kernel, given the array to write
     * @param input an array that the kernel reads at its own index; a failure shows that element
     * @param moreInputs further arrays to show
     */
    public static <A> void assertSameAsJava(
            Device device, A output, Function<A, Kernel1D> kernel, Object input, Object... moreInputs) {
        int items = Array.getLength(input);
        A expected = copy(output);
        Kernel1D plain = kernel.apply(expected);
        for (int i = 0; i < items; i++) {
            plain.run(i);
        }
        assertThat(Objects.deepEquals(expected, output))
                .as("the kernel leaves its output as it was")
                .isFalse();

        A actual = copy(output);
        device.forEach(items, kernel.apply(actual));

        int share = Array.getLength(output) / items;
        List<String> differences = differences(expected, actual)
                .limit(20)
                .mapToObj(at -> "result %d for %s is %s, but Java gives %s"
                        .formatted(
                                at % share,
                                Stream.concat(Stream.of(input), Stream.of(moreInputs))
                                        .map(array -> show(array, at / share))
                                        .toList(),
                                show(actual, at),
                                show(expected, at)))
                .toList();
        if (!differences.isEmpty()) {
            throw new AssertionError("On " + device.info().id() + ":\n" + String.join("\n", differences));
        }
    }

    /** Returns the indices at which two primitive arrays differ. The two zeros differ; all NaNs are equal. */
    public static IntStream differences(Object expected, Object actual) {
        return IntStream.range(0, Array.getLength(expected))
                .filter(at -> !Array.get(expected, at).equals(Array.get(actual, at)));
    }

    /** Returns an element of a primitive array as text, a {@code char} as its number. */
    public static String show(Object array, int index) {
        return array instanceof char[] chars
                ? String.valueOf((int) chars[index])
                : String.valueOf(Array.get(array, index));
    }

    public static <A> A copy(A array) {
        return select(array, IntStream.range(0, Array.getLength(array)).toArray());
    }

    @SuppressWarnings("unchecked") // The new array has the class of the old one.
    static <A> A select(A array, int[] indices) {
        Object selected = Array.newInstance(array.getClass().getComponentType(), indices.length);
        for (int i = 0; i < indices.length; i++) {
            System.arraycopy(array, indices[i], selected, i, 1);
        }
        return (A) selected;
    }
}
