package dev.sugarcube.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Comptime;
import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Layout;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** A graph over a plain array that is compiled in replays only for as long as the array has those contents. */
class GraphTableTest {
    private static final float[] WEIGHTS = {1, 2};
    private static final float[][] MATRIX = {{1, 2}, {3, 4}};
    private static final Model MODEL = new Model();
    private static final Stop[] STOPS = {new Stop(1), new Stop(2)};
    private static final float[] NANS = {Float.NaN};
    private static final Tensor<?>[] STATES = new Tensor<?>[2];

    private static final List<Stop> ROUTE = new ArrayList<>(List.of(STOPS));

    private static final class Model {
        final double[] biases = {1, 2};
    }

    private record Stop(float value) {}

    /** The kernel gives 1 and 2. The change is undone, because a table that a launch finds changed stops being one. */
    private static void assertWatched(
            Device device, String name, Function<FloatArray, Kernel1D> kernel, Runnable change, Runnable undo) {
        try (FloatArray out = device.floats(2);
                Graph graph = device.capture(() -> device.forEach(2, kernel.apply(out)))) {
            change.run();
            try {
                assertThatThrownBy(graph::replay)
                        .isInstanceOf(SugarcubeException.class)
                        .hasMessageContainingAll(name + " has changed", "Fix: ", "device array");
            } finally {
                undo.run();
            }
            assertThat(out.toArray()).containsExactly(0, 0);

            graph.replay();

            assertThat(out.toArray()).containsExactly(1, 2);
        }
    }

    @OnEveryDevice
    void staticTablesOfEveryForm(Device device) {
        float[] row = MATRIX[0];
        Stop stop = STOPS[1];
        assertWatched(
                device, "WEIGHTS", out -> i -> out.set(i, WEIGHTS[i]), () -> WEIGHTS[0] = 5, () -> WEIGHTS[0] = 1);
        assertWatched(device, "MATRIX", out -> i -> out.set(i, MATRIX[0][i]), () -> row[1] = 5, () -> row[1] = 2);
        assertWatched(
                device, "MATRIX", out -> i -> out.set(i, MATRIX[0][i]), () -> MATRIX[0] = null, () -> MATRIX[0] = row);
        assertWatched(
                device,
                "biases",
                out -> i -> out.set(i, (float) MODEL.biases[i]),
                () -> MODEL.biases[1] = 5,
                () -> MODEL.biases[1] = 2);
        assertWatched(
                device,
                "STOPS",
                out -> i -> out.set(i, STOPS[i].value()),
                () -> STOPS[1] = new Stop(5),
                () -> STOPS[1] = stop);
        assertWatched(
                device,
                "NANS",
                out -> i -> out.set(i, 1 + i + (Float.floatToRawIntBits(NANS[0]) & 1)),
                () -> NANS[0] = Float.intBitsToFloat(0x7fc0_0001),
                () -> NANS[0] = Float.NaN);
    }

    @OnEveryDevice
    void aStaticList(Device device) {
        Stop last = ROUTE.getLast();
        Function<FloatArray, Kernel1D> kernel =
                out -> i -> out.set(i, ROUTE.get(i).value());
        assertWatched(device, "ROUTE", kernel, () -> ROUTE.set(1, new Stop(5)), () -> ROUTE.set(1, last));
        assertWatched(device, "ROUTE", kernel, () -> ROUTE.add(last), ROUTE::removeLast);
        assertWatched(device, "ROUTE", kernel, ROUTE::removeLast, () -> ROUTE.add(last));
    }

    @OnEveryDevice
    void tensorsMayBeSwappedBetweenCaptures(Device device) {
        FloatArray both = device.floats(2);
        STATES[0] = Tensor.of(both, Layout.of(2)).at(0);
        STATES[1] = Tensor.of(both, Layout.of(2)).at(1);
        Runnable step = () -> device.forEach(1, _ -> STATES[1].setFloat(STATES[0].getFloat() + 1));
        try (Graph forth = device.capture(step)) {
            Collections.reverse(Arrays.asList(STATES));
            try (Graph back = device.capture(step)) {
                forth.replay();
                back.replay();
            }
        }

        assertThat(both.toArray()).containsExactly(2, 1);
    }

    private static Kernel1D copying(FloatArray out, @Comptime float[] taps) {
        return i -> out.set(i, taps[i]);
    }

    @OnEveryDevice
    void eachGraphWatchesItsOwnComptimeArray(Device device) {
        for (float[] taps : new float[][] {{1, 2}, {1, 2}}) {
            assertWatched(device, "taps", out -> copying(out, taps), () -> taps[0] = 5, () -> taps[0] = 1);
        }
    }
}
