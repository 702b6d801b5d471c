package dev.sugarcube.kernels.stream;

import dev.sugarcube.Comptime;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How a terminal operation makes one result of all elements.
 *
 * @param start gives the result for no elements
 * @param merge takes the results of two neighbouring ranges, the earlier first
 * @param commutes whether the elements may come in any order
 * @param neutral an element that changes no result, if there is one. Adding it for one that is filtered out saves a branch.
 */
record Fold<E, A>(
        Packing<A> packing,
        Supplier<A> start,
        BiFunction<A, E, A> add,
        BinaryOperator<A> merge,
        boolean commutes,
        @Comptime @Nullable E neutral) {
    Fold(Packing<A> packing, Supplier<A> start, BiFunction<A, E, A> add, BinaryOperator<A> merge, boolean commutes) {
        this(packing, start, add, merge, commutes, null);
    }

    static <E> Fold<E, Long> count() {
        return new Fold<>(ElementType.longs(), () -> 0L, (count, _) -> count + 1, Long::sum, true);
    }

    static <N extends Number> Fold<N, N> sum(ElementType<N> type) {
        return new Fold<>(type, type::zero, type::plus, type::plus, true, type.zero());
    }

    /** Of ints or longs. */
    static <N extends Number> Fold<N, Long> longSum() {
        return new Fold<>(ElementType.longs(), () -> 0L, (sum, n) -> sum + n.longValue(), Long::sum, true);
    }

    static <N extends Number> Fold<N, N> min(ElementType<N> type) {
        return extreme(type, type.greatest(), type::min);
    }

    static <N extends Number> Fold<N, N> max(ElementType<N> type) {
        return extreme(type, type.least(), type::max);
    }

    private static <N extends Number> Fold<N, N> extreme(ElementType<N> type, N identity, BinaryOperator<N> pick) {
        return new Fold<>(type, () -> identity, pick, pick, true, identity);
    }

    /** Needs no identity, and keeps the order. */
    static <E> Fold<E, Optional<E>> reducing(Packing<E> packing, BinaryOperator<E> operator) {
        BiFunction<Optional<E>, E, Optional<E>> add =
                (before, element) -> Optional.of(before.isPresent() ? operator.apply(before.get(), element) : element);
        return new Fold<>(
                Packings.optional(packing),
                Optional::empty,
                add,
                (before, after) -> after.isPresent() ? add.apply(before, after.get()) : before,
                false);
    }

    /** Makes both results in one pass. */
    <B> Fold<E, Pair<A, B>> and(Fold<E, B> other) {
        return new Fold<>(
                Pair.packing(packing, other.packing),
                () -> new Pair<>(start.get(), other.start.get()),
                (pair, element) ->
                        new Pair<>(add.apply(pair.first(), element), other.add.apply(pair.second(), element)),
                (a, b) -> new Pair<>(merge.apply(a.first(), b.first()), other.merge.apply(a.second(), b.second())),
                commutes && other.commutes);
    }

    Fold<E, A> inOrder() {
        return new Fold<>(packing, start, add, merge, false, neutral);
    }

    /** The fold whose elements are this one's results. */
    Fold<A, A> ofResults() {
        return new Fold<>(packing, start, merge, merge, commutes);
    }
}
