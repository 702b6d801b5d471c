package dev.sugarcube.kernels.fft;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.kernels.common.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Lends a call's steps their temporary points. They reuse the arrays, since a graph would keep each new one. */
final class Workspace {
    private final Scratch scratch;
    private final Precision precision;
    private final List<DeviceArray> idle = new ArrayList<>();

    Workspace(Scratch scratch, Precision precision) {
        this.scratch = scratch;
        this.precision = precision;
    }

    void lend(int points, Consumer<DeviceArray> work) {
        DeviceArray pairs = take(2L * points);
        work.accept(pairs);
        idle.add(pairs);
    }

    void lend(Batch batch, boolean isAcross, Consumer<Batch.Room> work) {
        lend(
                batch.lines() * batch.length(),
                pairs -> work.accept(Batch.Room.of(precision, pairs, batch.lines(), batch.length(), isAcross)));
    }

    private DeviceArray take(long length) {
        for (int i = 0; i < idle.size(); i++) {
            if (idle.get(i).longLength() >= length) {
                return idle.remove(i);
            }
        }
        return scratch.array(precision.type(), length);
    }
}
