package dev.sugarcube.kernels.common;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.RecordArray;
import dev.sugarcube.kernels.types.ElementType;
import java.util.List;

/**
 * Copies the records at some indices. Each column has its own launch, so a few small kernels serve records of any class and
 * width.
 */
public final class Gather {
    private Gather() {}

    /** The two have the length of the indices, and may overlap. */
    public static <T> void all(Launcher on, RecordArray<T> in, IntArray indices, RecordArray<T> out) {
        List<DeviceArray> sources = in.columns();
        List<DeviceArray> targets = out.columns();
        for (int column = 0; column < sources.size(); column++) {
            DeviceArray source = sources.get(column);
            DeviceArray target = targets.get(column);
            try (Scratch scratch = new Scratch(on)) {
                DeviceArray kept = source.overlaps(target) ? scratch.copyOf(on, source) : source;
                on.forEach(indices.length(), place -> move(kept, indices, target, place));
            }
        }
    }

    /** Takes only as many indices as the one int of {@code found} says, and copies that number to {@code count}. */
    public static <T> void first(
            Launcher on, RecordArray<T> in, IntArray indices, IntArray found, RecordArray<T> out, IntArray count) {
        List<DeviceArray> sources = in.columns();
        List<DeviceArray> targets = out.columns();
        for (int column = 0; column < sources.size(); column++) {
            DeviceArray source = sources.get(column);
            DeviceArray target = targets.get(column);
            first(on, found, target, count, (place, _) -> ElementType.loadBits(source, indexAt(indices, place)));
        }
    }

    /** Stores as many elements, given as their bits, as the one int of {@code found} says, and copies that number to {@code count}. */
    public static void first(Launcher on, IntArray found, DeviceArray out, IntArray count, Line.Source<Number> bits) {
        on.overwriting(out, count).forEach(Math.max(1, out.length()), place -> {
            if (place < Math.min(found.get(0), out.length())) {
                ElementType.storeBits(out, place, bits.at(place, place));
            }
            if (place == 0) {
                count.set(0, found.get(0));
            }
        });
    }

    private static void move(DeviceArray source, IntArray indices, DeviceArray target, int place) {
        ElementType.storeBits(target, place, ElementType.loadBits(source, indexAt(indices, place)));
    }

    /** The clamp proves the index, which after a fault may be any number. */
    public static int indexAt(IntArray indices, int place) {
        return Math.max(0, Math.min(indices.get(place), indices.length() - 1));
    }
}
