package dev.sugarcube.kernels.reduce;

import dev.sugarcube.Comptime;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Flushing;
import dev.sugarcube.kernels.common.LeastExponent;
import dev.sugarcube.kernels.common.Line;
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

    public static <T extends Number> Terms<GuardedSum<T>> terms(Launcher on, RealType<T> type, Line.Source<T> source) {
        return new GuardedTerms<>(type, source, Flushing.savesGuards(on, type));
    }

    public static <T extends Number> Monoid<GuardedSum<T>> monoid(RealType<T> type, T zero) {
        return new Monoid<>(
                new SumPacking<>(type),
                new GuardedSum<>(zero, zero),
                (a, b) -> new GuardedSum<>(type.plus(a.plain, b.plain), type.plus(a.scaled, b.scaled)));
    }

    public T total(RealType<T> type) {
        return type.select(isFinite(type, plain), plain, type.times(scaled, type.powerOfTwo(HEADROOM)));
    }

    private static <T extends Number> boolean isFinite(RealType<T> type, T value) {
        return type.exponent(value) <= type.maxExponent();
    }

    /** @param screens whether a share is added without guards against flushing, unless it has a tiny term */
    private record GuardedTerms<T extends Number>(
            RealType<T> type,
            Line.Source<T> source,
            @Comptime boolean screens) implements Terms<GuardedSum<T>> {
        @Override
        public GuardedSum<T> at(int index, int position) {
            T term = source.at(index, position);
            return new GuardedSum<>(term, scale(term));
        }

        /**
         * Reads the share again only if its plain sum is not finite. Two sums in one loop need the registers that would
         * keep a tile's loads in flight together.
         */
        @Override
        public GuardedSum<T> combine(Monoid<GuardedSum<T>> monoid, Share share) {
            Monoid<T> sum = Monoid.sum(type);
            T plain = screens ? screenedSum(share) : share.fold(sum, source);
            T scaled = scale(plain);
            if (!isFinite(type, plain)) {
                Line.Source<T> smaller = (index, position) -> scale(source.at(index, position));
                scaled = screens ? share.foldSingly(sum, smaller) : share.fold(sum, smaller);
            }
            return new GuardedSum<>(plain, scaled);
        }

        private T screenedSum(Share share) {
            LeastExponent least = new LeastExponent();
            T quick = share.fold(Flushing.sum(type), (index, position) -> least.note(source.at(index, position)));
            return least.get() >= LeastExponent.COARSE ? quick : share.foldSingly(Monoid.sum(type), source);
        }

        private T scale(T value) {
            return type.times(value, type.powerOfTwo(-HEADROOM));
        }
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
