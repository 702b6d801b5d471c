package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatParam;
import dev.sugarcube.Graph;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.ProfileWindow;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

@NeverHangs
class GraphTest {
    @OnEveryDevice
    void capturedLaunchesRunOnlyWhenReplayedAndSeeTheCurrentContents(Device device) {
        int[] bodyRuns = {0};
        try (IntArray a = device.ints(new int[] {1, 2, 3});
                IntArray b = device.ints(3);
                Graph graph = device.capture(() -> {
                    bodyRuns[0]++;
                    for (int i = 0; i < 150; i++) {
                        Kernels.copy(device, a, b);
                        Kernels.increment(device, b);
                        a.copyFrom(b);
                    }
                })) {
            assertThat(a.toArray()).containsExactly(1, 2, 3);

            graph.replay();
            graph.replay();
            a.set(1, -150);
            graph.replay();
            Kernels.increment(device, a);

            assertThat(a.toArray()).containsExactly(452, 1, 454);
            assertThat(bodyRuns).containsExactly(1);
        }
    }

    @OnEveryDevice
    void capturedValuesAreFrozenAndParametersAreReadByEachReplay(Device device) {
        class Step {
            int frozen = 100;
        }
        Step step = new Step();
        IntParam index = new IntParam(0);
        FloatParam value = new FloatParam(0);
        try (FloatArray out = device.floats(200);
                Graph graph = device.capture(() -> {
                    device.forEach(1, _ -> out.set(index.get(), value.get()));
                    device.forEach(1, _ -> out.set(index.get(), out.get(index.get()) + step.frozen));
                })) {
            float[] expected = new float[200];
            step.frozen = -1;
            for (int i = 0; i < expected.length; i++) {
                index.set(i);
                value.set(i * -0.25f);
                graph.replay();
                expected[i] = i * -0.25f + 100;
            }

            assertThat(out.toArray()).isEqualTo(expected);
        }
    }

    @OnEveryDevice
    void outsideAGraphEachLaunchReadsItsParameters(Device device) {
        IntParam param = new IntParam(0);
        int[] plain = new int[2];
        try (IntArray out = device.ints(3)) {
            for (int i = 0; i < 3; i++) {
                param.set(i);
                device.forEach(1, _ -> out.set(param.get(), param.get() + 5));
            }
            device.forEach(2, i -> plain[i] = param.get() + i);

            assertThat(out.toArray()).containsExactly(5, 6, 7);
            assertThat(plain).containsExactly(2, 3);
            assertRefused(() -> device.forEach(1, i -> param.set(i)), "set on a parameter");
        }
    }

    @OnEveryDevice
    void aRecordedWriteKeepsTheBytesThatItWasGiven(Device device) {
        byte[] source = {1, 2, 3, 4, 5};
        try (ByteArray array = device.bytes(8);
                Graph graph = device.capture(() -> array.slice(1, 5).copyFrom(source))) {
            Arrays.fill(source, (byte) 0);
            assertThat(array.toArray()).containsOnly(0);

            for (byte background : new byte[] {8, 9}) {
                array.fill(background);
                graph.replay();
                assertThat(array.toArray()).containsExactly(background, 1, 2, 3, 4, 5, background, background);
            }
        }
    }

    @OnEveryDevice
    void arraysMadeInACaptureStartAfreshInEachReplayAndShowNothingBefore(Device device) {
        try (IntArray secret = device.ints(new int[] {9, 9})) {
            assertThat(secret.get(0)).isEqualTo(9);
        }
        IntArray[] made = new IntArray[2];
        try (Graph graph = device.capture(() -> {
                    made[0] = device.ints(new int[] {4, 5});
                    made[1] = device.ints(2);
                    Kernels.increment(device, made[0]);
                    Kernels.increment(device, made[1]);
                });
                IntArray copied = made[0];
                IntArray zeroed = made[1]) {
            assertThat(copied.toArray()).containsOnly(0);

            graph.replay();
            graph.replay();

            assertThat(copied.toArray()).containsExactly(5, 6);
            assertThat(zeroed.toArray()).containsOnly(1);
        }
    }

    @OnEveryDevice
    void eachReplayReadsAndChecksItsIndirectCounts(Device device) {
        try (IntArray counts = device.ints(3);
                IntArray out = device.ints(6);
                Graph graph = device.capture(() -> device.launch(
                        Grid.indirect(counts, 2),
                        item -> out.set(item.globalIndex(), out.get(item.globalIndex()) + 1)))) {
            for (int groups : new int[] {3, 0, 1}) {
                counts.copyFrom(new int[] {groups, 1, 1});
                graph.replay();
            }
            assertThat(out.toArray()).containsExactly(2, 2, 1, 1, 1, 1);

            counts.set(0, -1);
            graph.replay();
            assertFault(device::sync, "-1 x 1 x 1 groups");

            counts.set(0, 1);
            out.fill(0);
            graph.replay();
            assertThat(out.toArray()).containsExactly(1, 1, 0, 0, 0, 0);
        }
    }

    @OnEveryDevice
    void aFaultDoesNotOutlastItsReplayInTheBodysTemporariesButDoesInOtherArrays(Device device) {
        IntParam divisor = new IntParam(0);
        IntArray older = device.ints(2);
        IntArray place = device.ints(new int[] {1});
        IntArray[] kept = new IntArray[1];
        try (IntArray out = device.ints(3);
                Graph graph = device.capture(() -> {
                    kept[0] = device.uninitializedInts(2);
                    for (int i = 0; i < 3; i++) {
                        IntArray through = i == 0 ? device.uninitializedInts(2) : i == 1 ? kept[0] : older;
                        device.forEach(1, _ -> through.set(place.get(0), 12 / divisor.get()));
                        out.slice(i, 1).copyFrom(through.slice(1, 1));
                        if (through != kept[0]) {
                            through.close();
                        }
                    }
                });
                IntArray _ = kept[0]) {
            graph.replay();
            assertFault(device::sync, "zero");
            divisor.set(4);
            graph.replay();
            assertThat(out.get(0)).isEqualTo(3);
            assertFault(() -> out.get(1), "zero");
            assertFault(() -> out.get(2), "zero");
        }
    }

    @OnEveryDevice
    void aFaultInAReplaySpoilsOnlyWhatDependsOnItAndTheNextReplayIsClean(Device device) {
        IntParam divisor = new IntParam(0);
        try (IntArray quotient = device.ints(4);
                IntArray derived = device.ints(4);
                IntArray apart = device.ints(4);
                Graph graph = device.capture(() -> {
                    device.forEach(4, i -> quotient.set(i, 12 / divisor.get()));
                    Kernels.copy(device, quotient, derived);
                    Kernels.increment(device, apart);
                })) {
            graph.replay();
            assertFault(device::sync, "zero", "GraphTest.java");
            assertFault(derived::toArray, "zero");
            assertThat(apart.toArray()).containsOnly(1);

            divisor.set(4);
            graph.replay();
            assertThat(derived.toArray()).containsOnly(3);
        }
    }

    @OnEveryDevice
    void aLaunchOverAPlainArrayCannotBeCapturedAndSaysWhy(Device device) {
        int[] plain = new int[4];

        assertThatThrownBy(() -> device.capture(() -> device.forEach(4, i -> plain[i] = 1)))
                .isInstanceOf(SugarcubeException.class)
                .hasMessageContainingAll("GraphTest.java", "plain Java array", "Fix: give the kernel device arrays");

        device.sync();
        assertThat(plain).containsOnly(0);
    }

    @OnEveryDevice
    void aGraphKeepsItsArraysAndKernelsUntilItIsClosedAndItsReplaysAreDone(Device shared) {
        try (Device device = Sugarcube.open(shared.info().id(), Settings.of().with("maxPipelines", 1))) {
            IntArray input = device.ints(new int[] {7, 8});
            IntArray output = device.ints(2);
            Graph graph = device.capture(() -> Kernels.copy(device, input, output));
            input.close();
            device.cleanup();
            try (IntArray successor = device.ints(2)) {
                Kernels.set(device, successor, -1);
            }

            graph.replay();
            graph.close();
            graph.close();

            assertThat(output.toArray()).containsExactly(7, 8);
            assertThat(device.memory().arrays()).isOne();
            assertThatThrownBy(graph::replay).hasMessageContaining("The graph is closed");
        }
    }

    @OnEveryDevice
    void closingTheDeviceClosesItsGraphs(Device shared) {
        Graph graph;
        try (Device device = Sugarcube.open(shared.info().id())) {
            graph = device.capture(() -> Kernels.increment(device, device.ints(4)));
            graph.replay();
            device.stream().beginCapture();
            Kernels.increment(device, device.ints(4));
        }

        assertThatThrownBy(graph::replay).hasMessageContaining("is closed");
        graph.close();
    }

    @Test
    void aCaptureGoesInStepsAndCallsOutOfOrderChangeNothing() {
        try (FakeDevice fake = new FakeAdapter().start();
                IntArray array = fake.device().ints(1)) {
            DeviceStream stream = fake.device().stream();
            assertThatThrownBy(stream::endCapture).hasMessageContaining("Cannot end a capture");

            stream.prepareCapture();
            assertThatThrownBy(stream::prepareCapture).hasMessageContaining("Cannot prepare a capture");
            assertThatThrownBy(stream::endCapture).hasMessageContaining("Cannot end a capture");
            assertThatThrownBy(fake.device()::cleanup).hasMessageContaining("capture that has been prepared");
            Kernels.increment(stream, array);
            assertThat(array.get(0)).as("after the warm-up").isOne();

            stream.beginCapture();
            assertThatThrownBy(stream::prepareCapture).hasMessageContaining("Cannot prepare a capture");
            assertThatThrownBy(stream::beginCapture).hasMessageContaining("Cannot begin a capture");
            assertThatThrownBy(() -> stream.capture(() -> {})).hasMessageContaining("Cannot begin a capture");
            Kernels.increment(stream, array);
            try (Graph graph = stream.endCapture()) {
                graph.replay();
            }

            assertThat(array.get(0)).isEqualTo(2);
        }
    }

    @Test
    void otherStreamsGoOnAndStayOutOfACapture() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray recorded = device.ints(1);
            IntArray other = device.ints(1);
            Graph graph = device.capture(() -> {
                Kernels.increment(device, recorded);
                Kernels.increment(device.newStream(), other);
                inBackground(() -> {
                            Kernels.increment(device, other);
                            device.cleanup();
                        })
                        .join();
                Kernels.increment(device, recorded);
            });
            assertThat(List.of(recorded.get(0), other.get(0))).containsExactly(0, 2);

            inBackground(graph::replay).join();

            assertThat(List.of(recorded.get(0), other.get(0))).containsExactly(2, 2);
        }
    }

    @Test
    void anyErrorWhileRecordingFailsTheCaptureByNameAndLeavesTheStreamUsable() {
        try (FakeDevice fake = new FakeAdapter().start();
                Device cpu = Sugarcube.open("cpu")) {
            Device device = fake.device();
            IntArray array = device.ints(1);
            IntArray closed = device.ints(1);
            closed.close();
            Graph earlier = device.capture(() -> {});
            ProfileWindow window = device.startProfile();
            List<Map.Entry<String, ThrowingCallable>> errors = List.of(
                    Map.entry("A read", array::toArray),
                    Map.entry("A read", array::toArrayAsync),
                    Map.entry("A sync", device::sync),
                    Map.entry("A sync", device::syncAsync),
                    Map.entry("Profiling", device::startProfile),
                    Map.entry("Profiling", window::end),
                    Map.entry("A replay", earlier::replay),
                    Map.entry("A cleanup", device::cleanup),
                    Map.entry("a native buffer", array::nativeBuffer),
                    Map.entry("A copy between devices", () -> array.copyFrom(cpu.ints(1))),
                    Map.entry("array is closed", () -> Kernels.increment(device, closed)),
                    Map.entry("array is closed", () -> array.copyFrom(closed)),
                    Map.entry("array is closed", () -> closed.fill(1)),
                    Map.entry("array is closed", () -> closed.set(0, 1)),
                    Map.entry("limit", () -> device.launch(Grid.of(1, 1 << 20), _ -> array.set(0, 1))),
                    Map.entry("slice the longer one", () -> array.copyFrom(new int[2])),
                    Map.entry("Cannot allocate", () -> device.ints(1 << 30)),
                    Map.entry("String", () -> device.forEach(1, i -> array.set(i, ("" + i).length()))));

            for (var error : errors) {
                device.stream().beginCapture();
                Kernels.increment(device, array);
                array.set(0, 50);
                assertThatThrownBy(error.getValue()).hasMessageContaining(error.getKey());
                assertThatThrownBy(device.stream()::endCapture)
                        .hasMessageContainingAll("capture has failed", error.getKey());
                Kernels.increment(device, array);
            }

            assertThat(array.get(0)).isEqualTo(errors.size());
            assertThat(window.end().launches()).isEqualTo(errors.size());
            array.close();
            earlier.close();
            fake.assertNothingIsHeld();
        }
    }

    @Test
    void aBodyThatThrowsOrAStreamThatClosesLeavesNothingBehind() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            try (IntArray array = device.ints(1);
                    DeviceStream stream = device.newStream()) {
                assertThatThrownBy(() -> device.capture(() -> {
                            Kernels.increment(device, array);
                            throw new ArithmeticException();
                        }))
                        .isInstanceOf(ArithmeticException.class);
                assertThatThrownBy(() -> device.capture(() -> throwUndeclared(new IOException())))
                        .isInstanceOf(IOException.class);
                stream.beginCapture();
                Kernels.increment(stream, array);
            }

            fake.assertNothingIsHeld();
        }
    }

    /** As code in other JVM languages does. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void throwUndeclared(Throwable thrown) throws T {
        throw (T) thrown;
    }

    @Test
    void replaysAreAsynchronousAndBatchedAndMakeNothing() {
        try (FakeDevice fake = new FakeAdapter().start();
                IntArray array = fake.device().ints(new int[1]);
                Graph graph = fake.device()
                        .capture(() -> IntStream.range(0, 8).forEach(_ -> Kernels.increment(fake.device(), array)))) {
            fake.occupy();
            List<Call> making = List.of(Call.ALLOCATE, Call.LOAD, Call.PREBUILD);
            List<Integer> before = making.stream().map(fake.calls()::count).toList();

            IntStream.range(0, 9).forEach(_ -> graph.replay());

            assertThat(fake.queue().submissions())
                    .as("submissions of 32 launches")
                    .hasSize(2);
            assertThat(fake.queue().commands(Replay.class)).hasSize(8);
            assertThat(fake.queue().commands(Dispatch.class)).isEmpty();
            assertThat(making).map(fake.calls()::count).isEqualTo(before);
            fake.queue().release();
            assertThat(array.get(0)).isEqualTo(72);
        }
    }

    @Test
    void aGraphHasBarriersOnlyBetweenLaunchesThatConflict() {
        try (FakeDevice fake = new FakeAdapter().prebuilds(false).start();
                IntArray array = fake.device().ints(new int[10]);
                Graph graph = fake.device().capture(() -> {
                    IntStream.range(0, 10).forEach(i -> Kernels.set(fake.device(), array.slice(i, 1), i));
                    Kernels.increment(fake.device(), array);
                })) {
            fake.device().sync();
            fake.queue().forget();

            graph.replay();
            fake.device().sync();

            assertThat(fake.queue().commands(Barrier.class))
                    .as("before the graph and before its last launch")
                    .hasSize(2);
            assertThat(array.toArray()).isEqualTo(IntStream.rangeClosed(1, 10).toArray());
        }
    }
}
