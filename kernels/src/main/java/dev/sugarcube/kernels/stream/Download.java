package dev.sugarcube.kernels.stream;

import dev.sugarcube.Device;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.stream.Cursor.Demand;
import dev.sugarcube.kernels.types.Packing;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Brings a pipe's elements to the host, in order and as they are asked for. They travel in plain arrays, because a
 * launch that has one waits, and throws the faults of its own stream.
 */
final class Download<E> extends Spliterators.AbstractSpliterator<E> implements AutoCloseable {
    /** Values that a kernel sets and the host gets. */
    static final class Words<E> {
        private final Packing<E> packing;
        private final int[] words;

        Words(Packing<E> packing, int length) {
            this.packing = packing;
            this.words = new int[length * packing.words()];
        }

        void set(E value, int index) {
            for (@Unroll int which = 0; which < packing.words(); which++) {
                words[index * packing.words() + which] = packing.word(value, which);
            }
        }

        E get(int index) {
            int first = index * packing.words();
            return packing.assemble(which -> words[first + which]);
        }
    }

    /** A window takes at most this fraction of the heap. */
    private static final int HEAP_SHARE = 32;

    private final Launcher on;
    private final Packing<E> packing;
    private final Windows<E> windows;
    private @Nullable Words<E> loaded;
    private int size;
    private int taken;
    private boolean hasEnded;
    private boolean isClosed;

    Download(Pipe<E> pipe, Demand demand) {
        super(Long.MAX_VALUE, ORDERED);
        this.on = pipe.on();
        this.packing = pipe.packing().get();
        HostSteps.requireFresh(on, packing);
        long fitting = Runtime.getRuntime().maxMemory() / HEAP_SHARE / Integer.BYTES / packing.words();
        this.windows =
                new Windows<>(pipe.denseFor(demand), demand, Math.clamp(fitting, 1, Batch.widestStored(on, packing)));
    }

    /** Waits for a column's only element. */
    static <E> E only(Launcher on, Column.Words<E> column) {
        // A read is sooner done than a launch, but it throws the faults of the calling thread's stream.
        if (on instanceof Device) {
            int[] words = column.words().toArray();
            return column.packing().assemble(which -> words[which]);
        }
        Words<E> result = new Words<>(column.packing(), 1);
        on.forEach(1, i -> result.set(column.get(i), i));
        return result.get(0);
    }

    /** Gives the elements to a sequential stream of the JDK's. */
    static <E, R> R using(Pipe<E> pipe, Demand demand, Function<Stream<E>, R> terminal) {
        try (Download<E> elements = new Download<>(pipe, demand)) {
            return terminal.apply(StreamSupport.stream(elements, false));
        }
    }

    static <E> void forEach(Pipe<E> pipe, Demand demand, Consumer<E> action) {
        try (Download<E> elements = new Download<>(pipe, demand)) {
            elements.forEachRemaining(action);
        }
    }

    /** @param setter gives the kernel code that stores in an array */
    static <E, A> A toArray(Pipe<E> pipe, IntFunction<A> allocate, Function<A, ObjIntConsumer<E>> setter) {
        List<A> parts = new ArrayList<>();
        try (Windows<E> windows = new Windows<>(pipe.dense(), Demand.ALL, Batch.WIDEST)) {
            windows.forEach(window -> {
                windows.requireArraySize();
                A part = allocate.apply(window.size());
                window.forEach(pipe.on(), setter.apply(part));
                parts.add(part);
            });
        }
        if (parts.size() == 1) {
            return parts.getFirst();
        }
        A whole = allocate.apply(parts.stream().mapToInt(Array::getLength).sum());
        int done = 0;
        for (A part : parts) {
            System.arraycopy(part, 0, whole, done, Array.getLength(part));
            done += Array.getLength(part);
        }
        return whole;
    }

    @Override
    public boolean tryAdvance(Consumer<? super E> action) {
        if (taken == size && !load()) {
            return false;
        }
        action.accept(Objects.requireNonNull(loaded).get(taken++));
        return true;
    }

    private boolean load() {
        if (hasEnded) {
            return false;
        }
        if (isClosed) {
            throw new IllegalStateException("The stream has been closed, or has failed");
        }
        try {
            Windows.Window<E> window = windows.next();
            if (window == null) {
                hasEnded = true;
                return false;
            }
            Words<E> words = new Words<>(packing, window.size());
            window.forEach(on, words::set);
            loaded = words;
            size = window.size();
            taken = 0;
            return true;
        } finally {
            if (taken == size) {
                close();
            }
        }
    }

    @Override
    public void close() {
        isClosed = true;
        windows.close();
    }
}
