package dev.sugarcube.kernels.fft;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import org.jspecify.annotations.Nullable;

/**
 * Lines of one length, each of which is to be transformed forwards, without scaling. All else is up to the source and the sink.
 * The sink may overwrite what the source has read of the same line.
 *
 * @param loadsAcross whether the next line lies nearer in the source than a line's next point
 * @param storesAcross the same for the sink
 * @param room the sink's own memory, if that holds whole points and is not the source's
 */
record Batch(
        Launcher on,
        int lines,
        int length,
        Source source,
        boolean loadsAcross,
        Sink sink,
        boolean storesAcross,
        @Nullable Room room) {
    /** Memory that holds the lines between launches. */
    record Room(Source source, Sink sink) {
        static Room of(Precision precision, DeviceArray pairs, int lines, int length, boolean isAcross) {
            if (isAcross) {
                return new Room(
                        number -> k -> precision.load(pairs, k.index(number, lines)),
                        number -> (k, value) -> precision.store(pairs, k.index(number, lines), value));
            }
            return new Room(
                    number -> k -> precision.load(pairs, k.index(number * length, 1)),
                    number -> (k, value) -> precision.store(pairs, k.index(number * length, 1), value));
        }
    }

    Batch resized(int newLines, int newLength) {
        return new Batch(on, newLines, newLength, source, loadsAcross, sink, storesAcross, null);
    }

    Batch withLength(int newLength) {
        return resized(lines, newLength);
    }

    Batch from(Source newSource, boolean isAcross) {
        return new Batch(on, lines, length, newSource, isAcross, sink, storesAcross, null);
    }

    Batch from(Source newSource) {
        return from(newSource, loadsAcross);
    }

    Batch into(Sink newSink, boolean isAcross) {
        return new Batch(on, lines, length, source, loadsAcross, newSink, isAcross, null);
    }

    Batch into(Sink newSink) {
        return into(newSink, storesAcross);
    }

    Batch into(Room newRoom) {
        return new Batch(on, lines, length, source, loadsAcross, newRoom.sink, storesAcross, newRoom);
    }

    /**
     * Some of the lines, numbered from zero. Only the first range keeps a promise to overwrite the output, since a later one
     * would hide the faults before it.
     */
    Batch range(int first, int count) {
        return new Batch(
                first == 0 ? on : on.overwriting(),
                count,
                length,
                skipping(first, source),
                loadsAcross,
                skipping(first, sink),
                storesAcross,
                room == null ? null : new Room(skipping(first, room.source), skipping(first, room.sink)));
    }

    private static Source skipping(int first, Source all) {
        return number -> all.line(first + number);
    }

    private static Sink skipping(int first, Sink all) {
        return number -> all.line(first + number);
    }
}
