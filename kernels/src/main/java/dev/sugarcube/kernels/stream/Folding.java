package dev.sugarcube.kernels.stream;

import dev.sugarcube.Comptime;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.stream.Emitter.Yield;
import dev.sugarcube.kernels.types.Packing;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs a fold. One launch has all the fused stages and leaves partial results, and further ones merge those. */
final class Folding {
    /** Enough for a large GPU to stay busy to the end, and few enough for one group to merge. */
    private static final int GROUPS = 1 << 12;

    /** Fewer elements are taken in order, so that a short sum of huge doubles overflows where the JDK's does. */
    private static final int MIN_STRIPED = 1 << 8;

    /** From this size on, a GPU's item has several loads under way, at the price of as many copies of the lambdas. */
    private static final int MIN_UNROLLED = 1 << 22;

    private static final int UNROLLED = 16;

    /** A GPU's neighbouring items should read neighbouring memory, so their runs are short. */
    private static final int MAX_GPU_RUN = 16;

    /** So many runs keep a device busy. */
    private static final int GPU_RUNS = 1 << 16;

    private static final int CPU_RUNS = 1 << 9;

    /** The partial results that a GPU's item merges in order. */
    private static final int MERGED = 32;

    private static final int BLOCK = 1 << 10;

    /** Kernel code that adds the elements of positions to a result. */
    private record Adder<E, A>(
            Fold<E, A> fold, Emitter<E> emitter, @Comptime boolean isMany) {
        void add(Cell<A> result, int position) {
            if (isMany || fold.neutral() == null) {
                emitter.forEach(position, element -> addIfAny(result, element));
            } else {
                addIfAny(result, only(position));
            }
        }

        /** The element of a position that has at most one, or else the neutral one. */
        @SuppressWarnings("NullAway") // It does not see that the cell takes a null.
        @Nullable
        E only(int position) {
            Cell<@Nullable E> found = new Cell<>(fold.neutral());
            emitter.forEach(position, element -> found.value = element);
            return found.value;
        }

        void addIfAny(Cell<A> result, @Nullable E element) {
            if (element != null) {
                result.value = fold.add().apply(result.value, element);
            }
        }

        /** A CPU computes a block of doubles in vectors, with no branch to mispredict, only if their sum is a loop of its own. */
        @SuppressWarnings("unchecked") // The elements are doubles.
        A inBlocks(Stretches runs, int run) {
            Cell<A> own = new Cell<>(fold.start().get());
            double[] terms = new double[BLOCK];
            int end = Math.min(runs.start(run) + runs.size(), runs.length());
            for (int start = runs.start(run); start < end; start += BLOCK) {
                int count = Math.min(BLOCK, end - start);
                for (int k = 0; k < count; k++) {
                    terms[k] = (Double) Objects.requireNonNull(only(start + k));
                }
                for (int k = 0; k < count; k++) {
                    addIfAny(own, (E) (Double) terms[k]);
                }
            }
            return own.value;
        }

        A inOrder(Stretches runs, int run) {
            Cell<A> own = new Cell<>(fold.start().get());
            int end = Math.min(runs.start(run) + runs.size(), runs.length());
            for (int position = runs.start(run); position < end; position++) {
                add(own, position);
            }
            return own.value;
        }
    }

    /** A group takes a stretch of positions, which its items share in turn. */
    private record Striped<E, A>(
            Adder<E, A> adder,
            Stretches stretches,
            @Comptime int unrolled,
            Column<A> out) implements GridKernel {
        @Override
        public void run(Item item) {
            Fold<E, A> fold = adder.fold();
            int step = item.groupSize();
            int start = stretches.start(item.groupIndex());
            int end = Math.min(start + stretches.size(), stretches.length());
            Cell<A> own = new Cell<>(fold.start().get());
            for (; unrolled > 1 && start <= end - unrolled * step; start += unrolled * step) {
                int first = start + item.localIndex();
                Registers<E> elements = Registers.generate(unrolled, slot -> adder.only(first + slot * step));
                for (@Unroll int slot = 0; slot < unrolled; slot++) {
                    adder.addIfAny(own, elements.get(slot));
                }
            }
            for (int position = start + item.localIndex(); position < end; position += step) {
                adder.add(own, position);
            }
            A total =
                    new Monoid<>(fold.packing(), own.value, fold.merge()::apply).forFirstOfTeam(item, step, own.value);
            if (item.localIndex() == 0) {
                out.set(item.groupIndex(), total);
            }
        }
    }

    private Folding() {}

    static <E, A> A of(Pipe<E> pipe, Fold<E, A> fold) {
        List<A> results = new ArrayList<>();
        // Short runs leave many partial results.
        int widest = fold.commutes() || pipe.on().device().info().runsInJvm()
                ? Batch.WIDEST
                : MAX_GPU_RUN * Batch.widestStored(pipe.on(), fold.packing());
        try (Windows<E> windows = new Windows<>(pipe, Cursor.Demand.ALL, widest)) {
            windows.forEach(window -> results.add(reduce(
                    pipe.on(), window.size() < MIN_STRIPED ? fold.inOrder() : fold, window, pipe.yields(), false)));
        }
        return results.stream()
                .reduce((a, b) -> HostSteps.compute(
                        pipe.on(), fold.packing(), () -> fold.merge().apply(a, b)))
                .orElseGet(fold.start());
    }

    /** The consecutive positions that each item takes where their order matters. They do not depend on the machine. */
    static Stretches runs(Launcher on, int size) {
        return on.device().info().runsInJvm()
                ? Stretches.atMost(CPU_RUNS, size, 1)
                : new Stretches(size, Math.clamp(size / GPU_RUNS, 1, MAX_GPU_RUN));
    }

    private static <E, A> A reduce(
            Launcher on, Fold<E, A> fold, Windows.Window<E> window, Yield yields, boolean merges) {
        boolean isInJvm = on.device().info().runsInJvm();
        boolean isStriped = fold.commutes() && !isInJvm;
        int size = window.size();
        int unrolled = size >= (merges ? GROUPS : MIN_UNROLLED) && yields != Yield.MANY ? UNROLLED : 1;
        Stretches parts = isStriped
                ? Stretches.atMost(merges ? 1 : GROUPS, size, GroupSizes.usual(on) * unrolled)
                : merges ? new Stretches(size, isInJvm ? size : MERGED) : runs(on, size);
        Packing<A> packing = fold.packing();
        Column.Words<A> partials = Column.words(window.scratch(), packing, parts.count());
        Adder<E, A> adder = new Adder<>(fold, window.emitter(), yields == Yield.MANY);
        if (isStriped) {
            launchStriped(on, new Striped<>(adder, parts, unrolled, partials));
        } else if (isInJvm && fold.neutral() instanceof Double && yields == Yield.AT_MOST_ONE) {
            on.forEach(parts.count(), part -> partials.set(part, adder.inBlocks(parts, part)));
        } else {
            on.forEach(parts.count(), part -> partials.set(part, adder.inOrder(parts, part)));
        }
        if (parts.count() == 1) {
            return Download.only(on, partials);
        }
        Windows.Window<A> results = new Windows.Window<>(parts.count(), Emitter.of(partials::get), window.scratch());
        return reduce(on, fold.ofResults(), results, Yield.ONE, true);
    }

    private static <E, A> void launchStriped(Launcher on, Striped<E, A> kernel) {
        try {
            on.launch(Grid.of(kernel.stretches.count(), GroupSizes.usual(on)), kernel);
        } catch (KernelCompileException refusal) {
            if (kernel.unrolled == 1) {
                throw refusal;
            }
            // The lambdas may be too large to copy.
            launchStriped(on, new Striped<>(kernel.adder, kernel.stretches, 1, kernel.out));
        }
    }
}
