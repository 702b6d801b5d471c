package dev.sugarcube.kernels.stream;

import dev.sugarcube.kernels.types.ElementType;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.BaseStream;
import java.util.stream.Stream;

/** What the streams of ints, longs and doubles share. */
abstract class NumberPipe<N extends Number, S extends BaseStream<N, S>> extends PipeStream<N, N, S> {
    record Summary<N, A>(long count, N min, N max, A sum) {}

    private final ElementType<N> type;
    private final boolean isSorted;

    NumberPipe(ElementType<N> type, Pipe<N> pipe, Lifetime lifetime, boolean isSorted) {
        super(pipe, lifetime);
        this.type = type;
        this.isSorted = isSorted;
    }

    abstract S with(Pipe<N> next, boolean isSorted);

    @Override
    final S with(Pipe<N> next) {
        return with(next, isSorted);
    }

    @Override
    final N valueOf(N element) {
        return element;
    }

    /** As in the JDK, what is known to be in order stays lazy. */
    public final S sorted() {
        return with(isSorted ? take() : Sorting.numbers(take()), true);
    }

    public final Stream<N> boxed() {
        return new ObjectPipe<>(take().map(Traced::of, Traced.byValue(type)), lifetime);
    }

    final Optional<N> reduce(Pipe<N> from, BinaryOperator<N> operator) {
        requireAssociative(from.on(), type, operator);
        return Folding.of(from, Fold.reducing(type, operator));
    }

    /** The identity comes in once, at the front, as in a sequential stream. */
    final N reduce(Pipe<N> from, N identity, BinaryOperator<N> operator) {
        return reduce(from, operator)
                .map(rest -> HostSteps.compute(from.on(), type, () -> operator.apply(identity, rest)))
                .orElse(identity);
    }

    final Optional<N> least() {
        return unlessEmpty(Fold.min(type), (_, min) -> min);
    }

    final Optional<N> greatest() {
        return unlessEmpty(Fold.max(type), (_, max) -> max);
    }

    final <A> OptionalDouble average(Fold<N, A> sum, ToDoubleFunction<A> value) {
        return unlessEmpty(sum, (count, total) -> OptionalDouble.of(value.applyAsDouble(total) / count))
                .orElse(OptionalDouble.empty());
    }

    private <A, R> Optional<R> unlessEmpty(Fold<N, A> fold, BiFunction<Long, A, R> finish) {
        Pair<Long, A> result = Folding.of(take(), Fold.<N>count().and(fold));
        return result.first() == 0 ? Optional.empty() : Optional.of(finish.apply(result.first(), result.second()));
    }

    final <A> Summary<N, A> summary(Fold<N, A> sum) {
        Pair<Pair<Long, A>, Pair<N, N>> result =
                Folding.of(take(), Fold.<N>count().and(sum).and(Fold.min(type).and(Fold.max(type))));
        return new Summary<>(
                result.first().first(),
                result.second().first(),
                result.second().second(),
                result.first().second());
    }
}
