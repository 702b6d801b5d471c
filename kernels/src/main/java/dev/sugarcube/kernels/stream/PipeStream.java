package dev.sugarcube.kernels.stream;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.stream.Cursor.Demand;
import dev.sugarcube.kernels.stream.Emitter.Stage;
import dev.sugarcube.kernels.stream.Emitter.Yield;
import dev.sugarcube.kernels.types.ElementType;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.BaseStream;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * What the four kinds of stream share.
 *
 * @param <E> the pipe's elements
 * @param <T> what the user sees of them
 */
abstract class PipeStream<E, T, S extends BaseStream<T, S>> implements BaseStream<T, S> {
    /**
     * What the streams of one pipeline share.
     *
     * @param state an empty stream of the JDK's, which keeps the close handlers and runs them as the JDK does
     * @param rebind runs before each operation, since a source may change until the terminal one starts
     */
    record Lifetime(Stream<?> state, Runnable rebind) {
        static Lifetime create() {
            return create(() -> {});
        }

        static Lifetime create(Runnable rebind) {
            return new Lifetime(Stream.empty().parallel(), rebind);
        }
    }

    private final Pipe<E> pipe;
    final Lifetime lifetime;
    private boolean isUsed;

    PipeStream(Pipe<E> pipe, Lifetime lifetime) {
        this.pipe = pipe;
        this.lifetime = lifetime;
    }

    /** The stream of a pipe that has some of these elements, in their order. */
    abstract S with(Pipe<E> next);

    abstract T valueOf(E element);

    /** Gives the pipe, once. As in the JDK, a null argument leaves the stream unused. */
    final Pipe<E> take(Object... arguments) {
        for (Object argument : arguments) {
            requireNonNull(argument);
        }
        requireUnused();
        isUsed = true;
        lifetime.rebind.run();
        return pipe;
    }

    private void requireUnused() {
        if (isUsed) {
            throw new IllegalStateException("stream has already been operated upon or closed");
        }
    }

    @SuppressWarnings("unchecked") // Each subclass is an S.
    private S self() {
        return (S) this;
    }

    final IntStream toInts(Pipe<E> from, Function<E, Integer> function) {
        return new IntPipe(from.map(function, ElementType.ints()), lifetime, false);
    }

    final LongStream toLongs(Pipe<E> from, Function<E, Long> function) {
        return new LongPipe(from.map(function, ElementType.longs()), lifetime, false);
    }

    final DoubleStream toDoubles(Pipe<E> from, Function<E, Double> function) {
        return new DoublePipe(from.map(function, ElementType.doubles()), lifetime, false);
    }

    final <R> Stream<R> toObjects(Pipe<E> from, Function<E, R> function) {
        return new ObjectPipe<>(Traced.map(from, function), lifetime);
    }

    final IntStream flatInts(Pipe<E> from, Stage<E, Integer> stage) {
        return new IntPipe(from.then(Yield.MANY, stage, ElementType::ints), lifetime, false);
    }

    final LongStream flatLongs(Pipe<E> from, Stage<E, Long> stage) {
        return new LongPipe(from.then(Yield.MANY, stage, ElementType::longs), lifetime, false);
    }

    final DoubleStream flatDoubles(Pipe<E> from, Stage<E, Double> stage) {
        return new DoublePipe(from.then(Yield.MANY, stage, ElementType::doubles), lifetime, false);
    }

    /** The stage of a {@code flatMap}, which takes a null for an empty stream and closes each. */
    static <E, I extends BaseStream<?, ?>, R> Stage<E, R> flat(
            Function<E, ? extends @Nullable I> mapper, BiPredicate<I, Emitter.Sink<R>> allMatch) {
        return (element, sink) -> {
            try (I inner = mapper.apply(element)) {
                return inner == null || allMatch.test(inner, sink);
            }
        };
    }

    /** The stage of a {@code mapMulti}, whose mapper cannot be told to stop. */
    static <E, R> Stage<E, R> multi(BiConsumer<E, Consumer<R>> mapper) {
        return (element, sink) -> {
            boolean[] goesOn = {true};
            mapper.accept(element, result -> goesOn[0] = goesOn[0] && sink.accept(result));
            return goesOn[0];
        };
    }

    /** @param operator on the type's boxes */
    @SuppressWarnings("unchecked")
    static <N extends Number> void requireAssociative(Launcher on, ElementType<N> type, BinaryOperator<?> operator) {
        new LambdaChecks(on, new Arguments("reduce")).requireAssociative(type, ((BinaryOperator<N>) operator)::apply);
    }

    /** Runs the action on the device, unless the stream has been made sequential. */
    final void forEach(Pipe<E> from, Consumer<E> action) {
        if (isParallel()) {
            from.forEach(action);
        } else {
            forEachOrdered(from, action);
        }
    }

    final void forEachOrdered(Pipe<E> from, Consumer<E> action) {
        Download.forEach(from, Demand.SOME, action);
    }

    final <R> R onJvm(Pipe<E> from, Function<Stream<T>, R> terminal) {
        return Download.using(from, Demand.ALL, elements -> terminal.apply(elements.map(this::valueOf)));
    }

    /** Computes the elements as they are asked for. Its memory is freed at their end, or when this stream is closed. */
    final Stream<T> lazily() {
        Download<E> elements = new Download<>(take(), Demand.SOME);
        var _ = lifetime.state.onClose(elements::close);
        return StreamSupport.stream(elements, false).map(this::valueOf);
    }

    public final S distinct() {
        Pipe<E> from = take();
        return with(from.stored(demand -> new Distinct<>(from, this::valueOf, demand)));
    }

    public final S limit(long maxSize) {
        requireCount(maxSize);
        return with(take().limit(maxSize));
    }

    public final S skip(long n) {
        requireCount(n);
        return n == 0 ? self() : with(take().skip(n));
    }

    private static void requireCount(long count) {
        if (count < 0) {
            throw new IllegalArgumentException(Long.toString(count));
        }
    }

    public final long count() {
        return take().count();
    }

    @Override
    public final boolean isParallel() {
        return lifetime.state.isParallel();
    }

    @Override
    public final S sequential() {
        var _ = lifetime.state.sequential();
        return self();
    }

    @Override
    public final S parallel() {
        var _ = lifetime.state.parallel();
        return self();
    }

    @Override
    public final S unordered() {
        return with(take());
    }

    @Override
    public final S onClose(Runnable closeHandler) {
        requireUnused();
        var _ = lifetime.state.onClose(closeHandler);
        return self();
    }

    @Override
    public final void close() {
        isUsed = true;
        lifetime.state.close();
    }
}
