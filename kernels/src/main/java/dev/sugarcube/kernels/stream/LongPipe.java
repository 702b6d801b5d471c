package dev.sugarcube.kernels.stream;

import dev.sugarcube.kernels.types.ElementType;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.PrimitiveIterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.BiConsumer;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A stream of longs. */
final class LongPipe extends NumberPipe<Long, LongStream> implements LongStream {
    LongPipe(Pipe<Long> pipe, Lifetime lifetime, boolean isSorted) {
        super(ElementType.longs(), pipe, lifetime, isSorted);
    }

    static boolean drain(LongStream inner, Emitter.Sink<Long> sink) {
        return inner.allMatch(sink::accept);
    }

    @Override
    LongStream with(Pipe<Long> next, boolean isSorted) {
        return new LongPipe(next, lifetime, isSorted);
    }

    @Override
    public LongStream filter(LongPredicate predicate) {
        return with(take(predicate).filter(predicate::test));
    }

    @Override
    public LongStream map(LongUnaryOperator mapper) {
        return toLongs(take(mapper), mapper::applyAsLong);
    }

    @Override
    public IntStream mapToInt(LongToIntFunction mapper) {
        return toInts(take(mapper), mapper::applyAsInt);
    }

    @Override
    public DoubleStream mapToDouble(LongToDoubleFunction mapper) {
        return toDoubles(take(mapper), mapper::applyAsDouble);
    }

    @Override
    public <U> Stream<U> mapToObj(LongFunction<? extends U> mapper) {
        return toObjects(take(mapper), mapper::apply);
    }

    @Override
    public DoubleStream asDoubleStream() {
        return mapToDouble(n -> (double) n);
    }

    @Override
    public LongStream flatMap(LongFunction<? extends LongStream> mapper) {
        return flatLongs(take(mapper), flat(mapper::apply, LongPipe::drain));
    }

    @Override
    public LongStream mapMulti(LongMapMultiConsumer mapper) {
        return flatLongs(take(mapper), multi((n, out) -> mapper.accept(n, out::accept)));
    }

    @Override
    public LongStream peek(LongConsumer action) {
        return with(take(action).peek(action::accept));
    }

    @Override
    public LongStream takeWhile(LongPredicate predicate) {
        return with(take(predicate).takeWhile(predicate::test));
    }

    @Override
    public LongStream dropWhile(LongPredicate predicate) {
        return with(take(predicate).dropWhile(predicate::test));
    }

    @Override
    public void forEach(LongConsumer action) {
        forEach(take(action), action::accept);
    }

    @Override
    public void forEachOrdered(LongConsumer action) {
        forEachOrdered(take(action), action::accept);
    }

    @Override
    public long[] toArray() {
        return Download.toArray(take(), long[]::new, array -> (n, index) -> array[index] = n);
    }

    @Override
    public long reduce(long identity, LongBinaryOperator op) {
        return reduce(take(op), identity, op::applyAsLong);
    }

    @Override
    public OptionalLong reduce(LongBinaryOperator op) {
        return unboxed(reduce(take(op), op::applyAsLong));
    }

    @Override
    public <R> R collect(Supplier<R> supplier, ObjLongConsumer<R> accumulator, BiConsumer<R, R> combiner) {
        return onJvm(
                take(supplier, accumulator, combiner),
                elements -> elements.collect(supplier, accumulator::accept, combiner));
    }

    @Override
    public long sum() {
        return Folding.of(take(), Fold.sum(ElementType.longs()));
    }

    @Override
    public OptionalLong min() {
        return unboxed(least());
    }

    @Override
    public OptionalLong max() {
        return unboxed(greatest());
    }

    @Override
    public OptionalDouble average() {
        return average(Fold.longSum(), Long::doubleValue);
    }

    @Override
    public LongSummaryStatistics summaryStatistics() {
        Summary<Long, Long> all = summary(Fold.longSum());
        return new LongSummaryStatistics(all.count(), all.min(), all.max(), all.sum());
    }

    @Override
    public boolean anyMatch(LongPredicate predicate) {
        return take(predicate).anyMatch(predicate::test);
    }

    @Override
    public boolean allMatch(LongPredicate predicate) {
        return !take(predicate).anyMatch(n -> !predicate.test(n));
    }

    @Override
    public boolean noneMatch(LongPredicate predicate) {
        return !anyMatch(predicate);
    }

    @Override
    public OptionalLong findFirst() {
        return unboxed(take().findFirst());
    }

    @Override
    public OptionalLong findAny() {
        return findFirst();
    }

    @Override
    public PrimitiveIterator.OfLong iterator() {
        return Spliterators.iterator(spliterator());
    }

    @Override
    public Spliterator.OfLong spliterator() {
        return lazily().mapToLong(n -> n).spliterator();
    }

    private static OptionalLong unboxed(Optional<Long> result) {
        return result.map(OptionalLong::of).orElse(OptionalLong.empty());
    }
}
