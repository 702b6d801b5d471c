package dev.sugarcube.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Launcher;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tuner;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** What a class initializer does is ordinary work, whenever it is set off. Each runs once in a JVM, and so on one device. */
class InitializerInCaptureTest {
    private static final Device DEVICE = Sugarcube.open("cpu", Settings.of().with("cache", false));
    private static final DeviceStream STREAM = DEVICE.newStream();

    private final IntArray out = DEVICE.ints(2);

    @AfterAll
    static void close() {
        DEVICE.close();
    }

    /** Sevens, by way of a write, a launch and a read. */
    private static IntArray sevens(Launcher launcher) {
        IntArray array = DEVICE.ints(new int[] {6, 6});
        Kernels.increment(launcher, array);
        assertThat(array.get(0)).isEqualTo(7);
        return array;
    }

    private static final class OfCompilation {
        static final IntArray WEIGHTS = sevens(DEVICE);
    }

    private static final class OfBody {
        static final IntArray WEIGHTS = sevens(STREAM);
    }

    private static final class OfCompilationInTrial {
        static final IntArray WEIGHTS = sevens(DEVICE);
    }

    private static final class OfTrial {
        static final IntArray WEIGHTS = sevens(STREAM);
    }

    private static final class OfWithdrawnWinner {
        static final IntArray WEIGHTS = sevens(DEVICE);
    }

    private static final class OfWinnerInCapture {
        static final IntArray WEIGHTS = DEVICE.ints(new int[] {6, 6});
        static final DeviceStream OWN = DEVICE.stream();

        static {
            Tuner.of("inner", List.of(1, 2)).run(DEVICE, _ -> Kernels.increment(DEVICE, WEIGHTS));
        }
    }

    private static final class OfOtherScopes {
        static final IntArray WEIGHTS = sevens(DEVICE);
    }

    private static final class Inner {
        static final IntArray WEIGHTS = sevens(DEVICE);
    }

    private static final class Capturing {
        static final IntArray COPY = DEVICE.ints(2);
        static final Graph GRAPH = DEVICE.capture(() -> Kernels.copy(DEVICE, Inner.WEIGHTS, COPY));
    }

    private static final class Faulting {
        static final IntArray WEIGHTS = DEVICE.ints(2);

        static {
            IntArray array = WEIGHTS;
            DEVICE.forEach(3, i -> array.set(i, 1));
        }
    }

    private void assertReplayLeavesAlone(Graph graph, IntArray weights) {
        assertThat(weights.toArray()).containsExactly(7, 7);
        assertThat(out.toArray()).containsExactly(0, 0);
        weights.fill(9);
        graph.replay();
        assertThat(out.toArray()).containsExactly(9, 9);
    }

    @Test
    void whenACapturedLaunchIsCompiled() {
        Graph graph = DEVICE.capture(() -> DEVICE.forEach(2, i -> out.set(i, OfCompilation.WEIGHTS.get(i))));

        assertReplayLeavesAlone(graph, OfCompilation.WEIGHTS);
    }

    @Test
    void betweenTheStepsOfACaptureOnTheStreamThatItNames() {
        STREAM.beginCapture();
        Kernels.copy(STREAM, OfBody.WEIGHTS, out);

        assertReplayLeavesAlone(STREAM.endCapture(), OfBody.WEIGHTS);
    }

    @Test
    void inATunersTrial() {
        Tuner.of("initializers", List.of(1, 2)).run(DEVICE, _ -> {
            IntArray more = OfTrial.WEIGHTS;
            DEVICE.forEach(2, i -> out.set(i, out.get(i) + OfCompilationInTrial.WEIGHTS.get(i) + more.get(i)));
        });

        assertThat(out.toArray()).containsExactly(14, 14);
    }

    @Test
    void inAWinnersActionThatThenThrows() {
        Tuner<Integer> tuner = Tuner.of("withdrawn", List.of(1, 2));
        int[] calls = {0};
        for (boolean isLate : new boolean[] {false, false, true}) {
            tuner.run(DEVICE, _ -> {
                Kernels.increment(DEVICE, out);
                if (isLate) {
                    Kernels.increment(DEVICE, OfWithdrawnWinner.WEIGHTS);
                    if (calls[0]++ == 0) {
                        throw new IllegalArgumentException("not this one");
                    }
                }
            });
        }

        assertThat(out.toArray()).containsExactly(3, 3);
        assertThat(OfWithdrawnWinner.WEIGHTS.toArray()).containsExactly(8, 8);
    }

    @Test
    void inAWinnersActionInACapture() {
        Tuner<Integer> tuner = Tuner.of("captured", List.of(1, 2));
        IntArray zeros = DEVICE.ints(2);
        Consumer<Boolean> copy =
                isLate -> tuner.run(DEVICE, _ -> Kernels.copy(DEVICE, isLate ? OfWinnerInCapture.WEIGHTS : zeros, out));
        copy.accept(false);

        assertReplayLeavesAlone(DEVICE.capture(() -> copy.accept(true)), OfWinnerInCapture.WEIGHTS);

        DEVICE.capture(() -> Kernels.increment(OfWinnerInCapture.OWN, out)).close();
        assertThat(out.toArray()).containsExactly(9, 9);
    }

    @Test
    void inADryRunAScopeAWindowAndAnotherStream() {
        try (var _ = DEVICE.persistentScope();
                DeviceStream stream = DEVICE.newStream()) {
            stream.profile(() -> stream.dryRun().forEach(2, i -> out.set(i, OfOtherScopes.WEIGHTS.get(i))));
        }

        assertThat(OfOtherScopes.WEIGHTS.toArray()).containsExactly(7, 7);
        assertThat(out.toArray()).containsExactly(0, 0);
    }

    @Test
    void anInitializerMayCaptureForItself() {
        Graph outer = DEVICE.capture(() -> Kernels.copy(DEVICE, Capturing.COPY, out));
        assertThat(Capturing.COPY.toArray()).containsExactly(0, 0);

        Capturing.GRAPH.replay();
        outer.replay();

        assertThat(out.toArray()).containsExactly(7, 7);
    }

    @Test
    void itsFaultIsThrownOnTheStreamThatWasCapturing() {
        DEVICE.capture(() -> Kernels.copy(DEVICE, Faulting.WEIGHTS, out)).close();

        assertThatThrownBy(DEVICE::sync).isInstanceOf(KernelFaultException.class);
    }
}
