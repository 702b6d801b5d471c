package dev.sugarcube.kernels.stream;

import dev.sugarcube.kernels.types.ElementType;
import java.util.DoubleSummaryStatistics;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.PrimitiveIterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.BiConsumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleFunction;
import java.util.function.DoublePredicate;
import java.util.function.DoubleToIntFunction;
import java.util.function.DoubleToLongFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A stream of doubles. */
final class DoublePipe extends NumberPipe<Double, DoubleStream> implements DoubleStream {
    DoublePipe(Pipe<Double> pipe, Lifetime lifetime, boolean isSorted) {
        super(ElementType.doubles(), pipe, lifetime, isSorted);
    }

    static boolean drain(DoubleStream inner, Emitter.Sink<Double> sink) {
        return inner.allMatch(sink::accept);
    }

    @Override
    DoubleStream with(Pipe<Double> next, boolean isSorted) {
        return new DoublePipe(next, lifetime, isSorted);
    }

    @Override
    public DoubleStream filter(DoublePredicate predicate) {
        return with(take(predicate).filter(predicate::test));
    }

    @Override
    public DoubleStream map(DoubleUnaryOperator mapper) {
        return toDoubles(take(mapper), mapper::applyAsDouble);
    }

    @Override
    public IntStream mapToInt(DoubleToIntFunction mapper) {
        return toInts(take(mapper), mapper::applyAsInt);
    }

    @Override
    public LongStream mapToLong(DoubleToLongFunction mapper) {
        return toLongs(take(mapper), mapper::applyAsLong);
    }

    @Override
    public <U> Stream<U> mapToObj(DoubleFunction<? extends U> mapper) {
        return toObjects(take(mapper), mapper::apply);
    }

    @Override
    public DoubleStream flatMap(DoubleFunction<? extends DoubleStream> mapper) {
        return flatDoubles(take(mapper), flat(mapper::apply, DoublePipe::drain));
    }

    @Override
    public DoubleStream mapMulti(DoubleMapMultiConsumer mapper) {
        return flatDoubles(take(mapper), multi((n, out) -> mapper.accept(n, out::accept)));
    }

    @Override
    public DoubleStream peek(DoubleConsumer action) {
        return with(take(action).peek(action::accept));
    }

    @Override
    public DoubleStream takeWhile(DoublePredicate predicate) {
        return with(take(predicate).takeWhile(predicate::test));
    }

    @Override
    public DoubleStream dropWhile(DoublePredicate predicate) {
        return with(take(predicate).dropWhile(predicate::test));
    }

    @Override
    public void forEach(DoubleConsumer action) {
        forEach(take(action), action::accept);
    }

    @Override
    public void forEachOrdered(DoubleConsumer action) {
        forEachOrdered(take(action), action::accept);
    }

    @Override
    public double[] toArray() {
        return Download.toArray(take(), double[]::new, array -> (n, index) -> array[index] = n);
    }

    @Override
    public double reduce(double identity, DoubleBinaryOperator op) {
        return reduce(take(op), identity, op::applyAsDouble);
    }

    @Override
    public OptionalDouble reduce(DoubleBinaryOperator op) {
        return unboxed(reduce(take(op), op::applyAsDouble));
    }

    @Override
    public <R> R collect(Supplier<R> supplier, ObjDoubleConsumer<R> accumulator, BiConsumer<R, R> combiner) {
        return onJvm(
                take(supplier, accumulator, combiner),
                elements -> elements.collect(supplier, accumulator::accept, combiner));
    }

    @Override
    public double sum() {
        return Folding.of(take(), CompensatedSum.FOLD).value();
    }

    @Override
    public OptionalDouble min() {
        return unboxed(least());
    }

    @Override
    public OptionalDouble max() {
        return unboxed(greatest());
    }

    @Override
    public OptionalDouble average() {
        return average(CompensatedSum.FOLD, CompensatedSum::value);
    }

    @Override
    public DoubleSummaryStatistics summaryStatistics() {
        Summary<Double, CompensatedSum> all = summary(CompensatedSum.FOLD);
        double sum = all.sum().value();
        if (!Double.isNaN(sum) || all.min().isNaN()) {
            return new DoubleSummaryStatistics(all.count(), all.min(), all.max(), sum);
        }
        // The constructor refuses the NaN that opposite infinities make.
        var statistics = new DoubleSummaryStatistics(all.count() - 1, all.min(), all.max(), Double.POSITIVE_INFINITY);
        statistics.combine(new DoubleSummaryStatistics(1, all.min(), all.max(), Double.NEGATIVE_INFINITY));
        return statistics;
    }

    @Override
    public boolean anyMatch(DoublePredicate predicate) {
        return take(predicate).anyMatch(predicate::test);
    }

    @Override
    public boolean allMatch(DoublePredicate predicate) {
        return !take(predicate).anyMatch(n -> !predicate.test(n));
    }

    @Override
    public boolean noneMatch(DoublePredicate predicate) {
        return !anyMatch(predicate);
    }

    @Override
    public OptionalDouble findFirst() {
        return unboxed(take().findFirst());
    }

    @Override
    public OptionalDouble findAny() {
        return findFirst();
    }

    @Override
    public PrimitiveIterator.OfDouble iterator() {
        return Spliterators.iterator(spliterator());
    }

    @Override
    public Spliterator.OfDouble spliterator() {
        return lazily().mapToDouble(n -> n).spliterator();
    }

    private static OptionalDouble unboxed(Optional<Double> result) {
        return result.map(OptionalDouble::of).orElse(OptionalDouble.empty());
    }
}
