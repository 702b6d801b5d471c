package dev.sugarcube.kernels.stream;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.Packing;

/**
 * Consecutive positions of a stream. They take no memory and no work until a window of them is loaded.
 *
 * @param widest the most positions of a window
 */
record Batch<E>(long size, int widest, Loader<E> loader) {
    /** The widest window, which leaves a kernel's positions room to step past its end. */
    static final int WIDEST = 1 << 30;

    /** A launch on a GPU copies all plain arrays that its lambdas capture, so its windows are few. */
    private static final int STORED_BYTES = 1 << 28;

    private static final int STORED_BYTES_ON_HEAP = 1 << 24;

    interface Loader<E> {
        /** The result counts its positions from zero, and serves until the scratch is closed. */
        Emitter<E> load(long from, int count, Scratch scratch);
    }

    /** The widest window of elements that must be stored. */
    static int widestStored(Launcher on, Packing<?> packing) {
        DeviceInfo info = on.device().info();
        long bytes = Math.min(info.runsInJvm() ? STORED_BYTES_ON_HEAP : STORED_BYTES, info.maxArrayBytes() / 4);
        return (int) (bytes / Integer.BYTES / packing.words());
    }

    static <E> Batch<E> of(Column<E> column) {
        return new Batch<>(column.length(), WIDEST, (from, _, _) -> {
            int first = (int) from;
            return Emitter.of(position -> column.get(first + position));
        });
    }

    Batch<E> first(long count) {
        return new Batch<>(Math.min(size, count), widest, loader);
    }

    Batch<E> after(long count) {
        long skipped = Math.min(size, count);
        return new Batch<>(
                size - skipped, widest, (from, length, scratch) -> loader.load(skipped + from, length, scratch));
    }

    <R> Batch<R> then(Emitter.Stage<E, R> stage) {
        return new Batch<>(
                size,
                widest,
                (from, count, scratch) -> loader.load(from, count, scratch).then(stage));
    }
}
