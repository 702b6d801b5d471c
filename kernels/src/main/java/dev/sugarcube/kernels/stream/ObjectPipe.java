package dev.sugarcube.kernels.stream;

import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.Spliterator;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collector;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A stream of objects. */
final class ObjectPipe<T> extends PipeStream<Traced<T>, T, Stream<T>> implements Stream<T> {
    ObjectPipe(Pipe<Traced<T>> pipe, Lifetime lifetime) {
        super(pipe, lifetime);
    }

    @Override
    Stream<T> with(Pipe<Traced<T>> next) {
        return new ObjectPipe<>(next, lifetime);
    }

    @Override
    T valueOf(Traced<T> element) {
        return element.value();
    }

    @Override
    public Stream<T> filter(Predicate<? super T> predicate) {
        return with(take(predicate).filter(e -> predicate.test(e.value())));
    }

    @Override
    public <R> Stream<R> map(Function<? super T, ? extends R> mapper) {
        return toObjects(take(mapper), e -> mapper.apply(e.value()));
    }

    @Override
    public IntStream mapToInt(ToIntFunction<? super T> mapper) {
        return toInts(take(mapper), e -> mapper.applyAsInt(e.value()));
    }

    @Override
    public LongStream mapToLong(ToLongFunction<? super T> mapper) {
        return toLongs(take(mapper), e -> mapper.applyAsLong(e.value()));
    }

    @Override
    public DoubleStream mapToDouble(ToDoubleFunction<? super T> mapper) {
        return toDoubles(take(mapper), e -> mapper.applyAsDouble(e.value()));
    }

    @Override
    public <R> Stream<R> flatMap(Function<? super T, ? extends Stream<? extends R>> mapper) {
        Emitter.Stage<Traced<T>, R> stage = flat(
                e -> mapper.apply(e.value()),
                (Stream<? extends R> inner, Emitter.Sink<R> sink) -> inner.allMatch(sink::accept));
        return new ObjectPipe<>(Traced.flatMap(take(mapper), stage), lifetime);
    }

    @Override
    public IntStream flatMapToInt(Function<? super T, ? extends IntStream> mapper) {
        return flatInts(take(mapper), flat(e -> mapper.apply(e.value()), IntPipe::drain));
    }

    @Override
    public LongStream flatMapToLong(Function<? super T, ? extends LongStream> mapper) {
        return flatLongs(take(mapper), flat(e -> mapper.apply(e.value()), LongPipe::drain));
    }

    @Override
    public DoubleStream flatMapToDouble(Function<? super T, ? extends DoubleStream> mapper) {
        return flatDoubles(take(mapper), flat(e -> mapper.apply(e.value()), DoublePipe::drain));
    }

    @Override
    public <R> Stream<R> mapMulti(BiConsumer<? super T, ? super Consumer<R>> mapper) {
        Emitter.Stage<Traced<T>, R> stage = multi((e, out) -> mapper.accept(e.value(), out));
        return new ObjectPipe<>(Traced.flatMap(take(mapper), stage), lifetime);
    }

    @Override
    public IntStream mapMultiToInt(BiConsumer<? super T, ? super IntConsumer> mapper) {
        return flatInts(take(mapper), multi((e, out) -> mapper.accept(e.value(), (IntConsumer) out::accept)));
    }

    @Override
    public LongStream mapMultiToLong(BiConsumer<? super T, ? super LongConsumer> mapper) {
        return flatLongs(take(mapper), multi((e, out) -> mapper.accept(e.value(), (LongConsumer) out::accept)));
    }

    @Override
    public DoubleStream mapMultiToDouble(BiConsumer<? super T, ? super DoubleConsumer> mapper) {
        return flatDoubles(take(mapper), multi((e, out) -> mapper.accept(e.value(), (DoubleConsumer) out::accept)));
    }

    @Override
    @SuppressWarnings("unchecked") // As in the JDK, other elements fail their cast.
    public Stream<T> sorted() {
        return sorted((a, b) -> ((Comparable<T>) a).compareTo(b));
    }

    @Override
    public Stream<T> sorted(Comparator<? super T> comparator) {
        return with(Sorting.objects(take(comparator), (a, b) -> comparator.compare(a.value(), b.value())));
    }

    @Override
    public Stream<T> peek(Consumer<? super T> action) {
        return with(Traced.peek(take(action), action));
    }

    @Override
    public Stream<T> takeWhile(Predicate<? super T> predicate) {
        return with(take(predicate).takeWhile(e -> predicate.test(e.value())));
    }

    @Override
    public Stream<T> dropWhile(Predicate<? super T> predicate) {
        return with(take(predicate).dropWhile(e -> predicate.test(e.value())));
    }

    @Override
    public void forEach(Consumer<? super T> action) {
        forEach(take(action), e -> action.accept(e.value()));
    }

    @Override
    public void forEachOrdered(Consumer<? super T> action) {
        forEachOrdered(take(action), e -> action.accept(e.value()));
    }

    @Override
    public Object[] toArray() {
        return toArray(Object[]::new);
    }

    @Override
    public <A> A[] toArray(IntFunction<A[]> generator) {
        return onJvm(take(generator), elements -> elements.toArray(generator));
    }

    @Override
    public List<T> toList() {
        return onJvm(take(), Stream::toList);
    }

    /** The identity comes in once, at the front, as in a sequential stream. */
    @Override
    public T reduce(T identity, BinaryOperator<T> accumulator) {
        Pipe<Traced<T>> from = take(accumulator);
        Optional<Traced<T>> rest = reduce(from, accumulator);
        if (rest.isEmpty()) {
            return identity;
        }
        T value = rest.get().value();
        return HostSteps.compute(from.on(), () -> accumulator.apply(identity, value));
    }

    @Override
    public Optional<T> reduce(BinaryOperator<T> accumulator) {
        return untraced(reduce(take(accumulator), accumulator));
    }

    private static <T> Optional<Traced<T>> reduce(Pipe<Traced<T>> from, BinaryOperator<T> accumulator) {
        Set<Class<?>> classes = Traced.classesOf(from.on(), from.example());
        if (Set.of(Integer.class, Void.class).containsAll(classes)) {
            requireAssociative(from.on(), ElementType.ints(), accumulator);
        } else if (Set.of(Double.class, Void.class).containsAll(classes)) {
            requireAssociative(from.on(), ElementType.doubles(), accumulator);
        }
        BinaryOperator<Traced<T>> operator = (a, b) -> Traced.of(accumulator.apply(a.value(), b.value()));
        Emitter<Traced<T>> results = (position, sink) -> from.example()
                .emit(
                        position,
                        a -> sink.accept(a) && from.example().emit(position, b -> sink.accept(operator.apply(a, b))));
        return Traced.byValue(from.on(), results)
                .map(packing -> Folding.of(from, Fold.reducing(packing, operator)))
                .orElseGet(() -> reduceOnJvm(from, results, elements -> elements.reduce(operator)));
    }

    @Override
    public <U> U reduce(U identity, BiFunction<U, ? super T, U> accumulator, BinaryOperator<U> combiner) {
        Pipe<Traced<T>> from = take(accumulator, combiner);
        Traced<U> start = Traced.of(identity);
        BiFunction<Traced<U>, Traced<T>, Traced<U>> add = (a, e) -> Traced.of(accumulator.apply(a.value(), e.value()));
        BinaryOperator<Traced<U>> merge = (a, b) -> Traced.of(combiner.apply(a.value(), b.value()));
        Emitter<Traced<U>> results = from.example().then((e, sink) -> {
            Traced<U> one = add.apply(start, e);
            return sink.accept(start) && sink.accept(one) && sink.accept(merge.apply(one, one));
        });
        return Traced.byValue(from.on(), results)
                .map(packing -> Folding.of(from, new Fold<>(packing, () -> start, add, merge, false)))
                .orElseGet(() -> reduceOnJvm(from, results, elements -> elements.reduce(start, add, merge)))
                .value();
    }

    private static <E, R> R reduceOnJvm(Pipe<E> from, Emitter<?> results, Function<Stream<E>, R> reduction) {
        HostSteps.requireFresh(from.on(), "results of reduce", results);
        return Download.using(from, Cursor.Demand.ALL, reduction);
    }

    @Override
    public <R> R collect(Supplier<R> supplier, BiConsumer<R, ? super T> accumulator, BiConsumer<R, R> combiner) {
        return onJvm(
                take(supplier, accumulator, combiner), elements -> elements.collect(supplier, accumulator, combiner));
    }

    @Override
    public <R, A> R collect(Collector<? super T, A, R> collector) {
        return Collecting.collect(take(collector), collector);
    }

    @Override
    public Optional<T> min(Comparator<? super T> comparator) {
        return pick(take(comparator), (a, b) -> comparator.compare(a, b) <= 0);
    }

    @Override
    public Optional<T> max(Comparator<? super T> comparator) {
        return pick(take(comparator), (a, b) -> comparator.compare(a, b) >= 0);
    }

    private static <T> Optional<T> pick(Pipe<Traced<T>> from, BiPredicate<T, T> keepsFirst) {
        BinaryOperator<Traced<T>> better = (a, b) -> keepsFirst.test(a.value(), b.value()) ? a : b;
        Packing<Traced<T>> packing = from.packing().get();
        HostSteps.requireFresh(from.on(), packing);
        return untraced(Folding.of(from, Fold.reducing(packing, better)));
    }

    @Override
    public boolean anyMatch(Predicate<? super T> predicate) {
        return take(predicate).anyMatch(e -> predicate.test(e.value()));
    }

    @Override
    public boolean allMatch(Predicate<? super T> predicate) {
        return !take(predicate).anyMatch(e -> !predicate.test(e.value()));
    }

    @Override
    public boolean noneMatch(Predicate<? super T> predicate) {
        return !anyMatch(predicate);
    }

    @Override
    public Optional<T> findFirst() {
        return untraced(take().findFirst());
    }

    @Override
    public Optional<T> findAny() {
        return findFirst();
    }

    /** As in the JDK, a result that is null throws. */
    private static <T> Optional<T> untraced(Optional<Traced<T>> result) {
        return result.flatMap(traced -> Optional.of(traced.value()));
    }

    @Override
    public Iterator<T> iterator() {
        return lazily().iterator();
    }

    @Override
    public Spliterator<T> spliterator() {
        return lazily().spliterator();
    }
}
