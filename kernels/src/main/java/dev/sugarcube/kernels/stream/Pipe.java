package dev.sugarcube.kernels.stream;

import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.stream.Cursor.Demand;
import dev.sugarcube.kernels.stream.Emitter.Stage;
import dev.sugarcube.kernels.stream.Emitter.Yield;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A source and the stages after it. Building one does no work.
 *
 * @param yields what each position of its batches gives. If that is one element, the pipe is dense.
 * @param peeks whether an action with side effects is fused into its batches, which must then be evaluated only once
 * @param example gives elements like the real ones, for the compiler alone
 * @param packing is asked only if elements must be stored, since it may need the compiler, and may refuse
 */
record Pipe<E>(
        Launcher on,
        Function<Demand, Cursor<E>> opener,
        Yield yields,
        boolean peeks,
        Emitter<E> example,
        Supplier<Packing<E>> packing) {
    /** A dense pipe. */
    static <E> Pipe<E> of(Launcher on, Packing<E> packing, List<Batch<E>> batches) {
        Emitter<E> example = exampleOf(packing);
        return new Pipe<>(
                Objects.requireNonNull(on, "on"), _ -> Cursor.of(batches), Yield.ONE, false, example, () -> packing);
    }

    Cursor<E> open(Demand demand) {
        return opener.apply(demand);
    }

    /** Like the example, but for elements that come from storage, without the stages that have led to them. */
    Emitter<E> storedExample() {
        return exampleOf(packing.get());
    }

    static <E> Emitter<E> exampleOf(Packing<E> packing) {
        return Emitter.of(_ -> LambdaChecks.unknown(packing));
    }

    /** Fuses a stage. */
    <R> Pipe<R> then(Yield each, Stage<E, R> stage, Supplier<Packing<R>> results) {
        Pipe<E> before = peeks && each == Yield.MANY ? guarded() : this;
        return new Pipe<>(
                on,
                demand -> before.open(each == Yield.ONE ? demand : demand.unbounded())
                        .map(batch -> batch.then(stage)),
                before.yields.then(each),
                before.peeks,
                example.then(stage),
                results);
    }

    <R> Pipe<R> map(Function<E, R> function, Packing<R> results) {
        return then(Yield.ONE, (element, sink) -> sink.accept(function.apply(element)), () -> results);
    }

    Pipe<E> filter(Predicate<E> test) {
        return then(Yield.AT_MOST_ONE, (element, sink) -> !test.test(element) || sink.accept(element), packing);
    }

    Pipe<E> peek(Consumer<E> action) {
        Pipe<E> peeked = (yields == Yield.MANY ? guarded() : this)
                .then(
                        Yield.ONE,
                        (element, sink) -> {
                            action.accept(element);
                            return sink.accept(element);
                        },
                        packing);
        return new Pipe<>(on, peeked.opener, peeked.yields, true, peeked.example, packing);
    }

    Pipe<E> storedBy(Supplier<Packing<E>> other) {
        return new Pipe<>(on, opener, yields, peeks, example, other);
    }

    /** A dense pipe of these elements, or of some of them, that come from storage. */
    Pipe<E> stored(Function<Demand, Cursor<E>> elements) {
        return new Pipe<>(on, elements, Yield.ONE, false, example, packing);
    }

    /** A dense pipe of the same elements. A fault is thrown only once all before it have been taken. */
    Pipe<E> guarded() {
        return stored(demand -> new Compaction<>(this, demand));
    }

    Pipe<E> dense() {
        return yields == Yield.ONE ? this : guarded();
    }

    /** A dense pipe that throws no fault which the demand would not reach. */
    Pipe<E> denseFor(Demand demand) {
        return demand.mayStop() ? guarded() : dense();
    }

    Pipe<E> limit(long count) {
        return sliced((dense, demand) -> {
            Cursor<E> cursor = dense.open(demand.upTo(count));
            long[] left = {count};
            Cursor<E> cut = cursor.map(batch -> {
                Batch<E> kept = batch.first(left[0]);
                left[0] -= kept.size();
                return kept;
            });
            return Cursor.of(() -> left[0] == 0 ? null : cut.next(), cursor::close);
        });
    }

    Pipe<E> skip(long count) {
        return sliced((dense, demand) -> {
            long[] left = {count};
            return dense.open(demand.plus(count)).map(batch -> {
                Batch<E> kept = batch.after(left[0]);
                left[0] -= batch.size() - kept.size();
                return kept;
            });
        });
    }

    /** Positions are cut from a dense pipe without a launch, so its stages stay fused with those that follow. */
    private Pipe<E> sliced(BiFunction<Pipe<E>, Demand, Cursor<E>> slice) {
        Pipe<E> dense = dense();
        return new Pipe<>(on, demand -> slice.apply(dense, demand), Yield.ONE, dense.peeks, example, packing);
    }

    Pipe<E> takeWhile(Predicate<E> test) {
        Pipe<E> ending =
                then(Yield.AT_MOST_ONE, (element, sink) -> test.test(element) && sink.accept(element), packing);
        return stored(demand -> new Compaction<>(ending, Demand.SOME.upTo(demand.atMost())));
    }

    Pipe<E> dropWhile(Predicate<E> test) {
        return stored(demand -> {
            boolean[] isDropping = {true};
            return guarded().open(demand.unbounded()).map(batch -> {
                long dropped = isDropping[0]
                        ? Pipe.of(on, packing.get(), List.of(batch))
                                .takeWhile(test)
                                .count()
                        : 0;
                isDropping[0] &= dropped == batch.size();
                return batch.after(dropped);
            });
        });
    }

    /** Like the JDK, it skips the stages that cannot change the number. */
    long count() {
        if (yields != Yield.ONE) {
            return Folding.of(this, Fold.count());
        }
        try (Cursor<E> cursor = open(Demand.COUNT)) {
            long count = 0;
            for (Batch<E> batch = cursor.next(); batch != null; batch = cursor.next()) {
                count += batch.size();
            }
            return count;
        }
    }

    boolean anyMatch(Predicate<E> test) {
        return filter(test).map(_ -> 0, ElementType.ints()).limit(1).count() > 0;
    }

    Optional<E> findFirst() {
        return Download.using(limit(1), Demand.ALL, Stream::findFirst);
    }

    void forEach(Consumer<E> action) {
        // With a plain array a launch waits, and throws its own faults.
        int[] hasRun = new int[1];
        try (Windows<E> windows = new Windows<>(this, Demand.ALL, Batch.WIDEST)) {
            windows.forEach(window -> {
                Emitter<E> emitter = window.emitter();
                on.forEach(window.size(), position -> {
                    emitter.forEach(position, action);
                    if (position == 0) {
                        hasRun[0] = 1;
                    }
                });
            });
        }
    }

    /** Stores all elements. */
    Column<E> gather(Scratch scratch) {
        List<Column<E>> parts = new ArrayList<>();
        try (Windows<E> windows = new Windows<>(dense(), Demand.ALL, Batch.WIDEST)) {
            windows.forEach(window -> {
                windows.requireArraySize();
                parts.add(window.store(on, packing.get(), scratch));
            });
        }
        return Column.join(on, scratch, packing.get(), parts);
    }
}
