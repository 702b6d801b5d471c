package dev.sugarcube.kernels.stream;

import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a pipe. It allocates nothing before its first batch is asked for, and closing frees all. */
interface Cursor<E> extends AutoCloseable {
    /**
     * What the rest of the pipeline will take.
     *
     * @param mayStop whether it may end before the elements do. Work then starts small, and faults wait for their turn.
     * @param atMost a bound on the number of elements
     * @param onlyCounts whether it will load none of them
     */
    record Demand(boolean mayStop, long atMost, boolean onlyCounts) {
        static final Demand ALL = new Demand(false, Long.MAX_VALUE, false);
        static final Demand COUNT = new Demand(false, Long.MAX_VALUE, true);
        static final Demand SOME = new Demand(true, Long.MAX_VALUE, false);

        Demand upTo(long count) {
            return new Demand(true, Math.min(count, atMost), onlyCounts);
        }

        Demand unbounded() {
            return mayStop ? SOME : ALL;
        }

        Demand plus(long more) {
            return new Demand(mayStop, atMost + Math.min(more, Long.MAX_VALUE - atMost), onlyCounts);
        }
    }

    /** Null at the end. A batch serves until the next call. */
    @Nullable
    Batch<E> next();

    @Override
    void close();

    static <E> Cursor<E> of(List<Batch<E>> batches) {
        Iterator<Batch<E>> rest = batches.iterator();
        return of(() -> rest.hasNext() ? rest.next() : null, () -> {});
    }

    static <E> Cursor<E> of(Supplier<@Nullable Batch<E>> next, Runnable close) {
        return new Cursor<>() {
            @Override
            public @Nullable Batch<E> next() {
                return next.get();
            }

            @Override
            public void close() {
                close.run();
            }
        };
    }

    default <R> Cursor<R> map(Function<Batch<E>, Batch<R>> change) {
        return of(
                () -> {
                    Batch<E> batch = next();
                    return batch == null ? null : change.apply(batch);
                },
                this::close);
    }
}
