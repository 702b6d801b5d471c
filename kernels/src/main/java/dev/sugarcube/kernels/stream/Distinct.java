package dev.sugarcube.kernels.stream;

import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.Packing;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the first of equal elements. Each window is searched together with the elements that were kept before it. */
final class Distinct<E> implements Cursor<E> {
    private final Pipe<E> pipe;
    private final Function<E, ?> key;
    private final Windows<E> windows;
    private Scratch memory;
    private @Nullable Column<E> kept;

    Distinct(Pipe<E> pipe, Function<E, ?> key, Demand demand) {
        this.pipe = pipe;
        this.key = key;
        this.windows = new Windows<>(pipe.denseFor(demand), demand.unbounded(), Batch.WIDEST_STORED);
        this.memory = new Scratch(pipe.on());
    }

    @Override
    public @Nullable Batch<E> next() {
        Windows.Window<E> window = windows.next();
        if (window == null) {
            return null;
        }
        Launcher on = pipe.on();
        Packing<E> packing = pipe.packing().get();
        Column<E> fresh = window.store(on, packing, window.scratch());
        Column<E> all = kept == null ? fresh : pipe.join(List.of(kept, fresh), window.scratch());
        memory.close();
        memory = new Scratch(on);
        kept = Leaders.only(on, all, packing, Leaders.of(on, all, key, window.scratch()))
                .gather(memory);
        return Batch.of(kept).after(all.length() - fresh.length());
    }

    @Override
    public void close() {
        memory.close();
        windows.close();
    }
}
