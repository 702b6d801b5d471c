package dev.sugarcube.kernels.stream;

import dev.sugarcube.Atomics;
import dev.sugarcube.Comptime;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.LongArray;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.scan.ArrayScan;
import dev.sugarcube.kernels.stream.Emitter.Yield;
import dev.sugarcube.kernels.stream.Windows.Window;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import org.jspecify.annotations.Nullable;

/**
 * Makes a pipe dense, a window at a time. Each item counts the elements of a run of positions, and a scan places the runs.
 *
 * <p>The stream ends at the first position that stops it or throws. The kernel catches the exception, since Java might
 * never have come so far. If the elements before it do not satisfy the rest of the pipeline, that position runs again
 * without a handler.
 */
final class Compaction<E> implements Cursor<E> {
    /** An end is twice its position, plus one if it is a fault. */
    private static final int NO_END = Integer.MAX_VALUE;

    private static final Packing<Pair<Integer, Long>> END_AND_TOTAL =
            Pair.packing(ElementType.ints(), ElementType.longs());

    /**
     * The kernels of a window.
     *
     * @param staged holds each run's elements from its first position on. Without it they are computed a second time.
     * @param ends for each run, the place after its last element
     */
    private record Runs<E>(
            Emitter<E> emitter,
            Stretches runs,
            @Nullable Column<E> staged,
            LongArray counts,
            LongArray ends,
            IntArray end,
            long wanted,
            @Comptime boolean skipsLateRuns) {
        void count(int run) {
            int start = runs.start(run);
            int stop = skipsLateRuns && Atomics.get(end, 0) < 2 * start ? start : start + runs.length(run);
            Cell<Long> count = new Cell<>(0L);
            for (int position = start; position < stop; position++) {
                int ending = 2 * position;
                try {
                    boolean goesOn = emitter.emit(position, element -> {
                        if (staged != null) {
                            staged.set(start + count.value.intValue(), element);
                        }
                        count.value++;
                        return count.value < wanted;
                    });
                    if (goesOn) {
                        continue;
                    }
                } catch (Throwable _) {
                    ending++;
                }
                if (ending < Atomics.get(end, 0)) {
                    Atomics.min(end, 0, ending);
                }
                break;
            }
            counts.set(run, count.value);
        }

        /** Stores those of a run's elements whose places are in a range. */
        void place(int run, long from, Column<E> out) {
            long first = (run == 0 ? 0 : ends.get(run - 1)) - from;
            long last = Math.min(ends.get(run) - from, out.length());
            if (last <= Math.max(first, 0)) {
                return;
            }
            int start = runs.start(run);
            if (staged != null) {
                for (int place = (int) Math.max(first, 0); place < (int) last; place++) {
                    out.copy(place, staged, start + place - (int) first);
                }
                return;
            }
            Cell<Long> place = new Cell<>(first);
            for (int position = start; position < start + runs.length(run) && place.value < last; position++) {
                var _ = emitter.emit(position, element -> {
                    if (place.value >= 0) {
                        out.set(place.value.intValue(), element);
                    }
                    place.value++;
                    return place.value < last;
                });
            }
        }
    }

    private final Launcher on;
    private final Packing<E> packing;
    private final boolean isStaged;
    private final int widest;
    private final Windows<E> windows;
    private long wanted;
    private @Nullable Runnable fault;
    private boolean hasEnded;

    Compaction(Pipe<E> pipe, Demand demand) {
        this.on = pipe.on();
        this.packing = pipe.packing().get();
        this.isStaged = pipe.yields() != Yield.MANY;
        this.widest = Batch.widestStored(on, packing);
        this.windows = new Windows<>(pipe, new Demand(demand.mayStop(), demand.atMost(), false), widest);
        this.wanted = demand.atMost();
    }

    @Override
    public @Nullable Batch<E> next() {
        if (fault != null && wanted > 0) {
            fault.run();
        }
        Window<E> window = hasEnded || wanted <= 0 ? null : windows.next();
        return window == null ? null : compact(window);
    }

    private Batch<E> compact(Window<E> window) {
        Scratch scratch = window.scratch();
        Stretches runs = Folding.runs(on, window.size());
        if (!isStaged) {
            requireRepeatable(window);
        }
        LongArray counts = scratch.longs(runs.count());
        LongArray ends = scratch.longs(runs.count());
        IntArray end = scratch.ints(1);
        Column<E> staged = isStaged ? Column.allocate(scratch, packing, window.size()) : null;
        Runs<E> kernels = new Runs<>(
                window.emitter(),
                runs,
                staged,
                counts,
                ends,
                end,
                wanted,
                on.device().info().runsInJvm());
        on.forEach(1, i -> end.set(i, NO_END));
        on.forEach(runs.count(), kernels::count);
        ArrayScan.sum(on, ElementType.longs(), counts, ends, true);
        Column.Words<Pair<Integer, Long>> summary = Column.words(scratch, END_AND_TOTAL, 1);
        on.forEach(
                1,
                i -> summary.set(
                        i, new Pair<>(end.get(0), ends.get(Math.min(end.get(0) / 2 / runs.size(), runs.count() - 1)))));
        Pair<Integer, Long> endAndTotal = Download.only(on, summary);
        int ending = endAndTotal.first();
        hasEnded = ending != NO_END;
        if (hasEnded && ending % 2 == 1) {
            fault = () -> throwFault(window.emitter(), ending / 2);
        }
        long total = Math.min(endAndTotal.second(), wanted);
        wanted -= total;
        return new Batch<>(total, widest, (from, count, memory) -> {
            Column<E> out = Column.allocate(memory, packing, count);
            on.forEach(runs.count(), run -> kernels.place(run, from, out));
            return Emitter.of(out::get);
        });
    }

    private void requireRepeatable(Window<E> window) {
        Emitter<E> emitter = window.emitter();
        if (on.effectsOf(window.size(), 1, (position, _) -> emitter.probe(position, _ -> {}))
                .mayWriteArrays()) {
            throw new Arguments("Parallel")
                    .refusal(
                            "a lambda beside a flatMap writes an array, but it runs twice: to count the elements, and to store them",
                            "do those writes in peek or forEach");
        }
    }

    private void throwFault(Emitter<E> emitter, int position) {
        // Storing an element can fail too, as for a record with a null in it.
        Download.Words<E> last = new Download.Words<>(packing, 1);
        on.forEach(1, _ -> emitter.probe(position, element -> last.set(element, 0)));
        throw new IllegalStateException("A lambda of the stream threw, and then did not for the same element.\n"
                + "Fix: let no lambda depend on what another call of it has written.");
    }

    @Override
    public void close() {
        windows.close();
    }
}
