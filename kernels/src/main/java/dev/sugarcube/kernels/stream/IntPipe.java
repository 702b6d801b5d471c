package dev.sugarcube.kernels.stream;

import dev.sugarcube.kernels.types.ElementType;
import java.util.IntSummaryStatistics;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.PrimitiveIterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.BiConsumer;
import java.util.function.IntBinaryOperator;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A stream of ints. */
final class IntPipe extends NumberPipe<Integer, IntStream> implements IntStream {
    IntPipe(Pipe<Integer> pipe, Lifetime lifetime, boolean isSorted) {
        super(ElementType.ints(), pipe, lifetime, isSorted);
    }

    static boolean drain(IntStream inner, Emitter.Sink<Integer> sink) {
        return inner.allMatch(sink::accept);
    }

    @Override
    IntStream with(Pipe<Integer> next, boolean isSorted) {
        return new IntPipe(next, lifetime, isSorted);
    }

    @Override
    public IntStream filter(IntPredicate predicate) {
        return with(take(predicate).filter(predicate::test));
    }

    @Override
    public IntStream map(IntUnaryOperator mapper) {
        return toInts(take(mapper), mapper::applyAsInt);
    }

    @Override
    public LongStream mapToLong(IntToLongFunction mapper) {
        return toLongs(take(mapper), mapper::applyAsLong);
    }

    @Override
    public DoubleStream mapToDouble(IntToDoubleFunction mapper) {
        return toDoubles(take(mapper), mapper::applyAsDouble);
    }

    @Override
    public <U> Stream<U> mapToObj(IntFunction<? extends U> mapper) {
        return toObjects(take(mapper), mapper::apply);
    }

    @Override
    public LongStream asLongStream() {
        return mapToLong(n -> n);
    }

    @Override
    public DoubleStream asDoubleStream() {
        return mapToDouble(n -> (double) n);
    }

    @Override
    public IntStream flatMap(IntFunction<? extends IntStream> mapper) {
        return flatInts(take(mapper), flat(mapper::apply, IntPipe::drain));
    }

    @Override
    public IntStream mapMulti(IntMapMultiConsumer mapper) {
        return flatInts(take(mapper), multi((n, out) -> mapper.accept(n, out::accept)));
    }

    @Override
    public IntStream peek(IntConsumer action) {
        return with(take(action).peek(action::accept));
    }

    @Override
    public IntStream takeWhile(IntPredicate predicate) {
        return with(take(predicate).takeWhile(predicate::test));
    }

    @Override
    public IntStream dropWhile(IntPredicate predicate) {
        return with(take(predicate).dropWhile(predicate::test));
    }

    @Override
    public void forEach(IntConsumer action) {
        forEach(take(action), action::accept);
    }

    @Override
    public void forEachOrdered(IntConsumer action) {
        forEachOrdered(take(action), action::accept);
    }

    @Override
    public int[] toArray() {
        return Download.toArray(take(), int[]::new, array -> (n, index) -> array[index] = n);
    }

    @Override
    public int reduce(int identity, IntBinaryOperator op) {
        return reduce(take(op), identity, op::applyAsInt);
    }

    @Override
    public OptionalInt reduce(IntBinaryOperator op) {
        return unboxed(reduce(take(op), op::applyAsInt));
    }

    @Override
    public <R> R collect(Supplier<R> supplier, ObjIntConsumer<R> accumulator, BiConsumer<R, R> combiner) {
        return onJvm(
                take(supplier, accumulator, combiner),
                elements -> elements.collect(supplier, accumulator::accept, combiner));
    }

    @Override
    public int sum() {
        return Folding.of(take(), Fold.sum(ElementType.ints()));
    }

    @Override
    public OptionalInt min() {
        return unboxed(least());
    }

    @Override
    public OptionalInt max() {
        return unboxed(greatest());
    }

    @Override
    public OptionalDouble average() {
        return average(Fold.longSum(), Long::doubleValue);
    }

    @Override
    public IntSummaryStatistics summaryStatistics() {
        Summary<Integer, Long> all = summary(Fold.longSum());
        return new IntSummaryStatistics(all.count(), all.min(), all.max(), all.sum());
    }

    @Override
    public boolean anyMatch(IntPredicate predicate) {
        return take(predicate).anyMatch(predicate::test);
    }

    @Override
    public boolean allMatch(IntPredicate predicate) {
        return !take(predicate).anyMatch(n -> !predicate.test(n));
    }

    @Override
    public boolean noneMatch(IntPredicate predicate) {
        return !anyMatch(predicate);
    }

    @Override
    public OptionalInt findFirst() {
        return unboxed(take().findFirst());
    }

    @Override
    public OptionalInt findAny() {
        return findFirst();
    }

    @Override
    public PrimitiveIterator.OfInt iterator() {
        return Spliterators.iterator(spliterator());
    }

    @Override
    public Spliterator.OfInt spliterator() {
        return lazily().mapToInt(n -> n).spliterator();
    }

    private static OptionalInt unboxed(Optional<Integer> result) {
        return result.map(OptionalInt::of).orElse(OptionalInt.empty());
    }
}
