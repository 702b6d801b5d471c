package dev.sugarcube.kernels.reduce;

import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import dev.sugarcube.kernels.types.RealType;
import java.util.function.IntUnaryOperator;

/**
 * A sum beside that of the same terms scaled down. A tree can overflow where a loop would not, as when it gathers all
 * positive terms first, and the scaled sum then takes its place.
 */
public record GuardedSum<T extends Number>(T plain, T scaled) {
    /** No array has two to this power of elements, so the scaled sum cannot overflow. */
    private static final int HEADROOM = Integer.SIZE;

    public static <T extends Number> GuardedSum<T> of(RealType<T> type, T term) {
        return new GuardedSum<>(term, type.times(term, type.powerOfTwo(-HEADROOM)));
    }

    public static <T extends Number> Monoid<GuardedSum<T>> monoid(RealType<T> type, T zero) {
        return new Monoid<>(
                new SumPacking<>(type),
                new GuardedSum<>(zero, zero),
                (a, b) -> new GuardedSum<>(type.plus(a.plain, b.plain), type.plus(a.scaled, b.scaled)));
    }

    public T total(RealType<T> type) {
        boolean isFinite = type.exponent(plain) <= type.maxExponent();
        return type.select(isFinite, plain, type.times(scaled, type.powerOfTwo(HEADROOM)));
    }

    private record SumPacking<T extends Number>(ElementType<T> type) implements Packing<GuardedSum<T>> {
        @Override
        public int words() {
            return 2 * type.words();
        }

        @Override
        public int word(GuardedSum<T> sum, int which) {
            return type.word(which < type.words() ? sum.plain : sum.scaled, which % type.words());
        }

        @Override
        public GuardedSum<T> assemble(IntUnaryOperator word) {
            return new GuardedSum<>(type.assemble(word), type.assemble(which -> word.applyAsInt(type.words() + which)));
        }
    }
}
