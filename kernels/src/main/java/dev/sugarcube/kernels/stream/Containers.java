package dev.sugarcube.kernels.stream;

import dev.sugarcube.Comptime;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import java.lang.reflect.Array;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/**
 * Stores the containers of the JDK's counting, summing and averaging collectors, which are short arrays of numbers, and
 * those of {@code partitioningBy}, which are maps with two of them.
 */
record Containers<A>(
        Supplier<A> fresh, @Comptime int arrays, @Comptime int wordsEach) implements Packing<A> {
    private static final int MAX_LENGTH = 4;

    /** Nothing for any other container. */
    static <A> Optional<Packing<A>> of(Supplier<A> fresh) {
        A sample = fresh.get();
        Object array = array(sample, 0);
        boolean isWide = array instanceof long[] || array instanceof double[];
        if (!(isWide || array instanceof int[]) || Array.getLength(array) > MAX_LENGTH) {
            return Optional.empty();
        }
        return Optional.of(
                new Containers<>(fresh, sample instanceof Map ? 2 : 1, Array.getLength(array) * (isWide ? 2 : 1)));
    }

    private static Object array(Object container, int which) {
        return container instanceof Map<?, ?> partition ? Objects.requireNonNull(partition.get(which == 1)) : container;
    }

    @Override
    public int words() {
        return arrays * wordsEach;
    }

    @Override
    public int word(A container, int which) {
        int at = which % wordsEach;
        Object array = array(container, which / wordsEach);
        return array instanceof int[] ints
                ? ints[at]
                : array instanceof long[] longs
                        ? ElementType.longs().word(longs[at / 2], at % 2)
                        : ElementType.doubles().word(((double[]) array)[at / 2], at % 2);
    }

    @Override
    public A assemble(IntUnaryOperator word) {
        A container = fresh.get();
        for (@Unroll int which = 0; which < words(); which++) {
            int first = which;
            int at = which % wordsEach;
            Object array = array(container, which / wordsEach);
            if (array instanceof int[] ints) {
                ints[at] = word.applyAsInt(which);
            } else if (at % 2 == 0 && array instanceof long[] longs) {
                longs[at / 2] = ElementType.longs().assemble(half -> word.applyAsInt(first + half));
            } else if (at % 2 == 0) {
                ((double[]) array)[at / 2] = ElementType.doubles().assemble(half -> word.applyAsInt(first + half));
            }
        }
        return container;
    }
}
