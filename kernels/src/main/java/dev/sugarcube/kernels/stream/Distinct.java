package dev.sugarcube.kernels.stream;

import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.Packing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the first of equal elements. New ones are searched together with those that were kept before. */
final class Distinct<E> implements Cursor<E> {
    private final Launcher on;
    private final Packing<E> packing;
    private final Function<E, ?> key;
    private final boolean mayStop;
    private final Windows<E> windows;
    private Scratch memory;
    private @Nullable Column<E> kept;

    Distinct(Pipe<E> pipe, Function<E, ?> key, Demand demand) {
        this.on = pipe.on();
        this.packing = pipe.packing().get();
        this.key = key;
        this.mayStop = demand.mayStop();
        this.windows = new Windows<>(pipe.denseFor(demand), demand.unbounded(), Batch.widestStored(on, packing));
        this.memory = new Scratch(on);
    }

    @Override
    public @Nullable Batch<E> next() {
        try (Scratch scratch = new Scratch(on)) {
            List<Column<E>> parts = new ArrayList<>(kept == null ? List.of() : List.of(kept));
            int old = kept == null ? 0 : kept.length();
            // With as many new elements as old ones, searching the old ones again at most doubles the work.
            long fresh = 0;
            while (fresh == 0 || (!mayStop && fresh < old)) {
                Windows.Window<E> window = windows.next();
                if (window == null) {
                    break;
                }
                parts.add(window.store(on, packing, scratch));
                fresh += window.size();
            }
            if (fresh == 0) {
                return null;
            }
            Column<E> all = Column.join(on, scratch, packing, parts);
            try (Scratch _ = memory) {
                memory = new Scratch(on);
                kept = Leaders.only(on, all, packing, Leaders.of(on, all, key, scratch))
                        .gather(memory);
            }
            return Batch.of(kept).after(old);
        }
    }

    @Override
    public void close() {
        memory.close();
        windows.close();
    }
}
