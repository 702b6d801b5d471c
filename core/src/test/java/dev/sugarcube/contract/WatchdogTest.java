package dev.sugarcube.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.Graph;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Settings;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.runtime.watchdog.PacedBackend;
import dev.sugarcube.testing.DriverCalls;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.Pose;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Work that takes longer than a watchdog allows gets done, on a fake GPU that is reset after 200 ms in one submission. */
@NeverHangs
class WatchdogTest {
    private static final int LIMIT_MILLIS = 200;
    private static final int GROUP = 256;

    @AutoClose
    private final FakeDevice fake = start(LIMIT_MILLIS, LIMIT_MILLIS);

    private final Device gpu = fake.device();

    private static FakeDevice start(int limitMillis, int assumedMillis) {
        return new FakeAdapter()
                .posingAs(Pose.GEFORCE)
                .watchdog(Duration.ofMillis(limitMillis))
                .start(Settings.of().with("watchdogMillis", assumedMillis));
    }

    private static void add(Device device, IntArray sums, int times) {
        device.forEach(sums.length(), i -> {
            for (int pass = 0; pass < times; pass++) {
                sums.set(i, sums.get(i) + 1);
            }
        });
    }

    @Test
    void noDefaultOfTheInterfaceHidesTheDriversOwnMethod() {
        assertThat(PacedBackend.class.getMethods()).noneMatch(Method::isDefault);
    }

    @Test
    void aLongLaunchIsCutAndWouldElseBeReset() {
        fake.watchdog().groupsTake(Duration.ofMillis(1));
        IntArray sums = gpu.ints(250 * GROUP);
        add(gpu, sums, 3);
        assertThat(sums.toArray()).containsOnly(3);
        assertThat(fake.watchdog().durations()).allMatch(time -> time.toMillis() <= LIMIT_MILLIS / 2);

        try (FakeDevice uncut = start(LIMIT_MILLIS, 1_000_000)) {
            uncut.watchdog().groupsTake(Duration.ofMillis(1));
            IntArray lost = uncut.device().ints(250 * GROUP);
            add(uncut.device(), lost, 3);
            assertThatThrownBy(lost::toArray).isInstanceOf(DeviceLostException.class);
        }
    }

    @Test
    void aQuickTrialIsNotTakenForALongRun() {
        IntArray sums = gpu.ints(250 * GROUP);
        for (int trial = 0; trial < 5; trial++) {
            add(gpu, sums, 1);
            gpu.sync();
        }
        fake.watchdog().groupsTake(Duration.ofMillis(1));
        add(gpu, sums, 20);
        assertThat(sums.toArray()).containsOnly(25);
    }

    @Test
    void slowGroupsInTheMiddleOfQuickOnesAreForeseen() {
        fake.watchdog().groupsTake(group -> group >= 1500 && group < 2000 ? 600_000 : 0);
        IntArray sums = gpu.ints(2500 * GROUP);
        add(gpu, sums, 1);
        assertThat(IntStream.of(sums.toArray()).allMatch(sum -> sum == 1)).isTrue();
    }

    @Test
    void manyShortLaunchesAreSpreadOverSubmissionsAndSoAreThoseOfAGraph() {
        fake.watchdog().groupsTake(Duration.ofMillis(8));
        IntArray sums = gpu.ints(GROUP);
        Runnable launches = () -> IntStream.range(0, 30).forEach(_ -> add(gpu, sums, 1));
        fake.occupy();
        launches.run();
        fake.queue().release();
        assertThat(sums.toArray()).containsOnly(30);
        try (Graph graph = gpu.capture(launches)) {
            graph.replay();
        }
        assertThat(sums.toArray()).containsOnly(60);
    }

    @Test
    void anIndirectLaunchIsCutByTheCountsThatItFinds() {
        fake.watchdog().groupsTake(Duration.ofMillis(1));
        IntArray sums = gpu.ints(250 * GROUP);
        IntArray counts = gpu.ints(3);
        try (Graph graph = gpu.capture(() -> gpu.launch(Grid.indirect(counts, GROUP), item -> {
            for (int pass = 0; pass <= item.groupIndex() % 2; pass++) {
                sums.set(item.globalIndex(), sums.get(item.globalIndex()) + 1);
            }
        }))) {
            graph.replay();
            counts.copyFrom(new int[] {25, 5, 2});
            graph.replay();
        }
        assertThat(sums.toArray())
                .isEqualTo(IntStream.range(0, sums.length())
                        .map(i -> 1 + i / GROUP % 2)
                        .toArray());
        sums.close();
        counts.close();
        fake.assertNothingIsHeld();
    }

    @Test
    void workThatHasProvedQuickIsBatchedAndReplayedAsWithoutAWatchdog() {
        try (FakeDevice patient = start(2_000_000, 2_000_000)) {
            Device device = patient.device();
            IntArray sums = device.ints(4 * GROUP);
            Runnable launches = () -> IntStream.range(0, 10).forEach(_ -> add(device, sums, 1));
            launches.run();
            patient.occupy();
            launches.run();
            try (Graph graph = device.capture(launches)) {
                graph.replay();
                device.flush();
                patient.queue().release();
                device.sync();
            }
            assertThat(patient.queue().submissions()).hasSize(1);
            assertThat(patient.queue().commands(Dispatch.class)).hasSize(10);
            assertThat(patient.queue().commands(Replay.class)).hasSize(1);
            assertThat(sums.toArray()).containsOnly(30);
        }
    }

    @Test
    void anItemThatAloneIsTooSlowIsNamedWithTheFix() {
        fake.watchdog().groupsTake(Duration.ofSeconds(1));
        IntArray sums = gpu.ints(1);
        add(gpu, sums, 1);
        assertThatThrownBy(sums::toArray)
                .isInstanceOf(DeviceLostException.class)
                .hasMessageMatching("""
                        The device fake was lost: the GPU was reset
                        The system's watchdog resets a GPU whose submission runs too long, and one had spent [\\d.]+ s in \
                        .*WatchdogTest.java:\\d+\\)\\. Launches are cut between groups, but an item cannot be cut\\.
                        Fix: give each item less to do, as by spreading a long loop over several launches\\. Then close it \
                        and open it again; its arrays are gone\\.""");
    }

    @Test
    void aSliceThatIsRefusedSpoilsItsLaunchAndWhatWaitedBehindItAndNothingElse() {
        IntArray before = gpu.ints(new int[] {7});
        IntArray cut = gpu.ints(new int[100 * GROUP]);
        IntArray behind = gpu.ints(new int[100 * GROUP]);
        gpu.sync();
        fake.queue().hold();
        fake.calls().fail(Call.SUBMIT, 2, 1, DeviceMemoryException::new);
        for (IntArray sums : List.of(cut, behind)) {
            add(gpu, sums, 1);
            gpu.flush();
        }
        fake.queue().release();
        assertThatThrownBy(gpu::sync).isInstanceOf(DeviceMemoryException.class);
        for (IntArray sums : List.of(cut, behind)) {
            assertThatThrownBy(sums::toArray).hasMessageContaining(DriverCalls.REASON);
        }

        assertThat(before.toArray()).containsExactly(7);
        cut.copyFrom(new int[cut.length()]);
        add(gpu, cut, 1);
        assertThat(cut.toArray()).containsOnly(1);
    }
}
