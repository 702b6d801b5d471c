package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Waits.failureOf;
import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Profile;
import dev.sugarcube.ProfileWindow;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.Command.Stamp;
import dev.sugarcube.testing.DriverCalls;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.FakeQueue;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Waits;
import dev.sugarcube.testing.Waits.Background;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@NeverHangs
class ProfileTest {
    private static void launch(Device device, IntArray array, int times) {
        IntStream.range(0, times).forEach(_ -> Kernels.increment(device, array));
    }

    /** How many commands of the fake device the time stands for. */
    private static long commandsIn(Profile profile) {
        assertThat(profile.clock()).isEqualTo(Profile.Clock.DEVICE);
        Duration time = profile.duration().orElseThrow();
        long commands = time.dividedBy(FakeQueue.COMMAND_TIME);
        assertThat(time).isEqualTo(FakeQueue.COMMAND_TIME.multipliedBy(commands));
        return commands;
    }

    @OnEveryDevice
    void timesAreAboveZeroAndBelowTheWallTimeAndCopiesCountTheirBytes(Device device) {
        int[] host = new int[1 << 20];
        try (IntArray array = device.ints(host.length)) {
            List<Runnable> steps = List.of(
                    () -> array.copyFrom(host), () -> Kernels.increment(device, array), () -> array.copyTo(host));
            List<Profile> profiles = new ArrayList<>();
            for (Runnable step : steps) {
                long start = System.nanoTime();
                profiles.add(device.profile(step));
                Duration time = profiles.getLast().duration().orElseThrow();
                assertThat(time).isPositive().isLessThan(Duration.ofNanos(System.nanoTime() - start));
            }

            assertThat(profiles).map(Profile::transferredBytes).containsExactly(4194304L, 0L, 4194304L);
            assertThat(profiles).map(Profile::launches).containsExactly(0L, 1L, 0L);
            assertThat(profiles).map(Profile::clock).containsOnly(Profile.Clock.DEVICE);
        }
    }

    @OnEveryDevice
    void tenTimesTheWorkReadsAboutTenTimesAsLong(Device device) {
        try (IntArray array = device.ints(new int[device.info().isGpu() ? 1 << 22 : 1 << 12])) {
            IntFunction<Long> time = rounds -> device.profile(() -> device.forEach(array.length(), i -> {
                        int x = array.get(i);
                        for (int round = 0; round < rounds; round++) {
                            x = x * x + (x >>> 7) + round;
                        }
                        array.set(i, x);
                    }))
                    .duration()
                    .orElseThrow()
                    .toNanos();

            // Other programs only ever add to a time, so the least of many tries is the device's own.
            long[] least = {Long.MAX_VALUE, Long.MAX_VALUE};
            Waits.until("the least times are as 10 to 1", () -> {
                least[0] = Math.min(least[0], time.apply(1000));
                least[1] = Math.min(least[1], time.apply(10_000));
                return least[1] > 7 * least[0] && least[1] < 13 * least[0];
            });
        }
    }

    @OnEveryDevice
    void windowsNestOnARealDeviceAndTimeReplays(Device device) {
        try (IntArray array = device.ints(new int[1 << 16]);
                Graph graph = device.capture(() -> launch(device, array, 200));
                ProfileWindow outer = device.startProfile()) {
            launch(device, array, 40);
            Profile inner = device.profile(graph::replay);
            launch(device, array, 40);
            Profile whole = outer.end();

            assertThat(List.of(inner.launches(), whole.launches())).containsExactly(200L, 280L);
            assertThat(whole.duration().orElseThrow())
                    .isGreaterThan(inner.duration().orElseThrow());
            assertThat(device.profile(() -> {}).duration()).isEmpty();
        }
    }

    @Test
    void aWindowTimesOnlyItsOwnWorkAndOtherWorkCarriesNoTimestamps() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(new int[1]);
            IntArray apart = device.ints(new int[1]);
            DeviceStream other = device.newStream();
            fake.occupy();
            launch(device, array, 5);

            Profile profile = device.profile(() -> {
                for (int i = 0; i < 3; i++) {
                    Kernels.increment(other, apart);
                    launch(device, array, 1);
                }
            });
            launch(device, array, 7);
            fake.queue().release();
            device.sync();

            assertThat(commandsIn(profile)).isEqualTo(3);
            assertThat(fake.queue().commands(Stamp.class)).hasSize(2);
        }
    }

    @Test
    void windowsNestOverlapAndEndInAnyOrder() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(new int[1]);
            ProfileWindow first = device.startProfile();
            ProfileWindow twin = device.startProfile();
            assertThat(fake.liveQuerySets())
                    .as("sets for windows that start together")
                    .isOne();
            launch(device, array, 1);
            ProfileWindow overlapping = device.startProfile();
            launch(device, array, 2);
            Profile nested = device.profile(() -> launch(device, array, 40));
            Profile ofFirst = first.end();
            launch(device, array, 4);
            Profile ofOverlapping = overlapping.end();
            Profile ofTwin = twin.end();

            assertThat(List.of(ofFirst, ofTwin, ofOverlapping, nested))
                    .map(ProfileTest::commandsIn)
                    .containsExactly(43L, 47L, 46L, 40L);
            assertThatThrownBy(first::end).hasMessageContaining("window is not open");
        }
    }

    @Test
    void endingSubmitsAndReturnsAFutureAndAnUnreadResultCostsNothingMore() {
        try (FakeDevice fake = new FakeAdapter().start();
                IntArray array = fake.device().ints(new int[1])) {
            fake.occupy();

            Profile profile = fake.device().profile(() -> launch(fake.device(), array, 2));

            assertThat(fake.queue().commands(Dispatch.class)).hasSize(2);
            assertThat(fake.queue().commands(Resolve.class)).isNotEmpty();
            CompletableFuture<Optional<Duration>> future = profile.durationAsync();
            assertThat(future).isNotDone();
            fake.queue().release();
            assertThat(future.join()).hasValue(FakeQueue.COMMAND_TIME.multipliedBy(2));

            var _ = fake.device().profile(() -> launch(fake.device(), array, 1));
            array.close();
            fake.assertNothingIsHeld();
        }
    }

    @Test
    void abandoningAWindowFreesItsQueriesAndSubmitsNothing() {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("queryBudget", 1))) {
            Device device = fake.device();
            IntArray array = device.ints(new int[1]);
            fake.occupy();
            ProfileWindow window = device.startProfile();
            launch(device, array, 2);

            window.close();

            assertThat(fake.queue().submissions()).isEmpty();
            assertThatThrownBy(window::end).hasMessageContaining("window is not open");
            fake.queue().release();
            assertThat(array.get(0)).isEqualTo(2);
            assertThat(fake.queue().submissions().stream().flatMap(List::stream))
                    .noneMatch(command -> command instanceof Stamp || command instanceof Resolve);
            assertThat(commandsIn(device.profile(() -> launch(device, array, 1))))
                    .isOne();
        }
    }

    @Test
    void noWorkAZeroTimestampOrAnEndNotAfterItsStartIsNotMeasured() {
        try (FakeDevice fake = new FakeAdapter().start();
                FakeDevice clockless = new FakeAdapter().withoutClock().start()) {
            Device device = fake.device();
            IntArray array = device.ints(new int[1]);
            assertThat(device.profile(device::sync).duration()).isEmpty();
            assertThat(clockless.device().profile(() -> {}).duration()).isEmpty();

            for (long[] stamps : new long[][] {{0, 5}, {5, 0}, {5, 5}, {5, 4}}) {
                AtomicInteger next = new AtomicInteger();
                fake.queue().distortClock(_ -> stamps[next.getAndIncrement()]);

                assertThat(device.profile(() -> launch(device, array, 1)).duration())
                        .isEmpty();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 28})
    void aStreamsErrorFailsAllItsOpenWindowsAndNoOthers(int budget) {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("queryBudget", budget))) {
            Device device = fake.device();
            IntArray array = device.ints(new int[1]);
            DeviceStream other = device.newStream();
            ProfileWindow elsewhere = other.startProfile();
            Kernels.increment(other, device.ints(1));
            ProfileWindow outer = device.startProfile();

            Profile inner = device.profile(() -> Kernels.spoil(device, array, 1));

            assertFault(device::sync, Kernels.FAILURE);
            assertFault(inner::duration, Kernels.FAILURE);
            assertThat(failureOf(outer.end().durationAsync())).isInstanceOf(KernelFaultException.class);
            assertThat(elsewhere.end().duration()).isPresent();
            assertThat(device.profile(() -> Kernels.set(device, array, 1)).duration())
                    .isPresent();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 28})
    void startingAWindowThrowsTheErrorsThatAreKnownOnceAndOpensNothing(int budget) {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("queryBudget", budget))) {
            Device device = fake.device();
            try (IntArray array = device.ints(1)) {
                Kernels.spoil(device, array, 1);
                device.newStream().sync();
                assertFault(device::startProfile, Kernels.FAILURE);
                assertThat(device.profile(() -> Kernels.set(device, array, 1)).duration())
                        .isPresent();
            }
            fake.assertNothingIsHeld();
        }
    }

    @Test
    void aRefusedSubmissionFailsTheWindowAndItsTimestampsAreNeverRead() {
        try (FakeDevice fake = new FakeAdapter().start();
                IntArray array = fake.device().ints(new int[1])) {
            fake.device().sync();
            fake.calls().failNext(Call.SUBMIT, SugarcubeException::new);

            Profile profile = fake.device().profile(() -> launch(fake.device(), array, 1));

            assertThatThrownBy(profile::duration).hasMessageContaining(DriverCalls.REASON);
            assertThatThrownBy(fake.device()::sync).hasMessageContaining(DriverCalls.REASON);
        }
    }

    @OnEveryDevice
    void pastTheBudgetWindowsUseTheHostsClockAndAClosedStreamReturnsItsShare(Device shared) {
        try (Device device = Sugarcube.open(shared.info().id(), Settings.of().with("queryBudget", 28))) {
            IntArray array = device.ints(new int[1]);
            DeviceStream hog = device.newStream();
            List<ProfileWindow> windows = new ArrayList<>();
            for (int i = 0; i < 30; i++) {
                windows.add((i == 27 ? hog : device.stream()).startProfile());
                launch(device, array, 1);
            }
            hog.close();
            assertThat(device.profile(() -> launch(device, array, 1)).clock()).isEqualTo(Profile.Clock.DEVICE);
            assertThatThrownBy(windows.remove(27)::end).hasMessageContaining("window is not open");

            List<Profile> profiles = windows.stream().map(ProfileWindow::end).toList();

            assertThat(profiles.subList(27, 29))
                    .allMatch(profile -> profile.clock() == Profile.Clock.HOST
                            && profile.duration().isPresent());
            assertThat(profiles.subList(0, 27)).allMatch(profile -> profile.clock() == Profile.Clock.DEVICE);
            assertThat(profiles.subList(0, 27).stream()
                            .map(profile -> profile.duration().orElseThrow())
                            .toList())
                    .as("times from starts that were not overwritten")
                    .isSortedAccordingTo(Comparator.reverseOrder())
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void querySetsAreRecycled() {
        try (FakeDevice fake = new FakeAdapter().start();
                IntArray array = fake.device().ints(new int[1])) {
            Device device = fake.device();
            try (ProfileWindow outer = device.startProfile()) {
                for (int i = 1; i <= 100; i++) {
                    assertThat(commandsIn(device.profile(() -> launch(device, array, 2))))
                            .isEqualTo(2);
                }
                assertThat(commandsIn(outer.end())).isEqualTo(200);
            }

            assertThat(fake.calls().count(Call.QUERIES)).isEqualTo(3);
        }
    }

    @Test
    void aClockThatNeedsAnIdleDeviceIsStartedAndReadOnlyOnOne() {
        try (FakeDevice fake = new FakeAdapter().clockNeedsIdleDevice(true).start();
                IntArray array = fake.device().ints(new int[1])) {
            Device device = fake.device();
            fake.occupy();
            AtomicReference<Profile> profile = new AtomicReference<>();
            Background thread = inBackground(() -> profile.set(device.profile(() -> launch(device, array, 2))))
                    .blockedOnDevice();
            assertThat(fake.queue().commands(Stamp.class)).isEmpty();
            fake.queue().release(1);
            Waits.until(
                    "the launches are submitted",
                    () -> fake.queue().commands(Dispatch.class).size() == 2);
            thread.blockedOnDevice();
            assertThat(fake.queue().commands(Resolve.class)).isEmpty();
            fake.queue().release();
            thread.join();
            assertThat(commandsIn(profile.get())).isEqualTo(2);
        }
    }

    @Test
    void withoutTimestampsAWindowWaitsAtBothEndsAndNamesTheHostsClock() {
        try (FakeDevice fake = new FakeAdapter().withoutClock().start();
                IntArray array = fake.device().ints(new int[1])) {
            Device device = fake.device();
            fake.occupy();
            AtomicReference<Profile> profile = new AtomicReference<>();

            Background thread = inBackground(() -> profile.set(device.profile(() -> launch(device, array, 1))))
                    .blockedOnDevice();
            long started = System.nanoTime();
            fake.queue().release(1);
            Waits.until(
                    "the launch is submitted",
                    () -> !fake.queue().commands(Dispatch.class).isEmpty());
            thread.blockedOnDevice();
            fake.queue().release();
            thread.join();

            assertThat(profile.get().clock()).isEqualTo(Profile.Clock.HOST);
            assertThat(profile.get().duration().orElseThrow())
                    .isPositive()
                    .isLessThan(Duration.ofNanos(System.nanoTime() - started));
        }
    }
}
