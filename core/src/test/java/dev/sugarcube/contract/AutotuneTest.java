package dev.sugarcube.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.Graph;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Launcher;
import dev.sugarcube.Settings;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.Tuner;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.testing.CapturedLog;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On the fake device each launch takes a millisecond, so a candidate is the number of launches that it makes. */
@NeverHangs
class AutotuneTest {
    private static final Tuner<Integer> TUNER = Tuner.of("count", List.of(5, 2, 4));

    @TempDir
    Path folder;

    private static int count(Tuner<Integer> tuner, Launcher on, IntArray array) {
        return tuner.run(on, launches -> {
            if (launches < 0) {
                Kernels.spoil(on, array, launches);
            }
            for (int i = 0; i < launches; i++) {
                Kernels.increment(on, array);
            }
        });
    }

    /** Tunes on a new device, and returns what that has logged. */
    private static List<String> logOf(FakeAdapter adapter, Settings settings, Consumer<Device> tuning) {
        try (CapturedLog log = CapturedLog.start();
                FakeDevice fake = adapter.start(settings.with("log.autotune.level", "full"))) {
            tuning.accept(fake.device());
            return withoutProgress(log).stream()
                    .map(line -> line.substring("info: ".length()))
                    .toList();
        }
    }

    private static List<String> logOf(Tuner<Integer> tuner) {
        return logOf(new FakeAdapter(), Settings.of(), device -> count(tuner, device, device.ints(1)));
    }

    private Settings saving() {
        return Settings.of().with("cacheDirectory", folder.toString());
    }

    private boolean findsSavedWinner(FakeAdapter adapter, Consumer<Device> tuning) {
        return logOf(adapter, saving(), tuning).getLast().endsWith("won in an earlier run");
    }

    private boolean findsSavedWinner(FakeAdapter adapter, Tuner<Integer> tuner) {
        return findsSavedWinner(
                adapter,
                device -> assertThat(count(tuner, device, device.ints(1))).isEqualTo(2));
    }

    /** On a busy machine any search may take long enough to report its progress. */
    private static List<String> withoutProgress(CapturedLog log) {
        return log.containing("").stream()
                .filter(line -> !line.startsWith("info: tuning "))
                .toList();
    }

    @Test
    void theQuickestWinsAndOnlyItsOneRealRunReachesTheArrays() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            try (IntArray array = fake.device().ints(new int[] {10, 20, 30});
                    DeviceStream stream = fake.device().newStream()) {
                assertThat(count(TUNER, stream.unchecked(), array.slice(1, 1))).isEqualTo(2);
                assertThat(array.toArray()).containsExactly(10, 22, 30);
            }
            fake.assertNothingIsHeld();
        }
    }

    @Test
    void fastMathHasWinnersOfItsOwn() {
        assertThat(findsSavedWinner(new FakeAdapter(), TUNER)).isFalse();
        assertThat(findsSavedWinner(new FakeAdapter(), device -> count(TUNER, device.fastMath(), device.ints(1))))
                .isFalse();
        assertThat(findsSavedWinner(new FakeAdapter(), TUNER)).isTrue();
    }

    @Test
    void sizesThatRoundUpAlikeShareAWinner() {
        List<String> log = logOf(new FakeAdapter(), Settings.of(), device -> {
            for (int size : new int[] {0, 1, 2, 3, 4, 513, 1024, 1025}) {
                count(TUNER.forSizes(size, 7), device, device.ints(1));
            }
        });
        assertThat(log.stream().filter(line -> line.endsWith("wins")).map(line -> line.replaceAll(":.*", "")))
                .containsExactly(
                        "count [0, 8]",
                        "count [1, 8]",
                        "count [2, 8]",
                        "count [4, 8]",
                        "count [1024, 8]",
                        "count [2048, 8]");
    }

    @Test
    void aLoneCandidateIsCalledOnce() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            List<String> calls = new ArrayList<>();
            Tuner.of("lone", List.of("only")).run(fake.device(), calls::add);
            assertThat(calls).containsExactly("only");
        }
    }

    @Test
    void theHopelessAreDroppedAfterThreeSamplesButTwoAreKept() {
        assertThat(logOf(Tuner.of("count", List.of(3, 1, 2))))
                .containsExactly(
                        "count: 3 took 3000.0 us in 3 samples",
                        "count: 1 took 1000.0 us in 10 samples",
                        "count: 2 took 2000.0 us in 10 samples",
                        "count: 1 took 1000.0 us in 10 samples, and wins");
        assertThat(logOf(Tuner.of("count", List.of(3, 2, 2)))).allMatch(line -> line.contains("in 10 samples"));
        assertThat(logOf(Tuner.of("count", List.of(20, 19)))).allMatch(line -> line.contains("in 3 samples"));
    }

    @Test
    void twoSamplesUnderTheTargetEndTheSearch() {
        assertThat(logOf(Tuner.of("count", List.of(5, 3, 1)).withTarget(Duration.ofMillis(4))))
                .endsWith("count: 1 was not measured", "count: 3 took 3000.0 us in 2 samples, and wins");
    }

    @Test
    void failedCandidatesNeverWinAndLeaveNoErrorOrMark() {
        try (CapturedLog log = CapturedLog.start()) {
            try (FakeDevice fake = new FakeAdapter().start()) {
                IntArray array = fake.device().ints(1);
                fake.calls().failNext(Call.PREBUILD, SugarcubeException::new);
                assertThat(count(Tuner.of("count", List.of(1, -1, 3)), fake.device(), array))
                        .isEqualTo(3);
                assertThat(array.toArray()).containsExactly(3);
            }
            assertThat(withoutProgress(log)).isEmpty();
        }
    }

    @Test
    void ifAllFailOneExceptionListsTheCauses() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(1);
            assertThatThrownBy(() -> count(Tuner.of("count", List.of(-1, -2)), device, array))
                    .isInstanceOf(KernelFaultException.class)
                    .hasMessageContainingAll("Every candidate for count", "gave up with -1", "gave up with -2");
            assertThatThrownBy(() -> Tuner.of("misuse", List.of("read", "throw"))
                            .run(device, way -> {
                                if (way.equals("throw")) {
                                    throw new IllegalStateException("no way");
                                }
                                array.toArray();
                            }))
                    .isExactlyInstanceOf(SugarcubeException.class)
                    .hasMessageContainingAll("read failed: A read cannot be captured", "throw failed: no way");
            assertThat(array.toArray()).containsExactly(0);
        }
    }

    @Test
    void aLostDeviceEndsTheSearch() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = fake.device().ints(1);
            fake.calls().failNext(Call.SUBMIT, DeviceLostException::new);
            assertThatThrownBy(() -> count(TUNER, fake.device(), array)).isInstanceOf(DeviceLostException.class);
        }
    }

    @Test
    void unmeasuredCandidatesLoseToMeasuredOnesAndAreNeverSaved() {
        try (FakeDevice fake = new FakeAdapter().start(saving())) {
            IntArray array = fake.device().ints(1);
            assertThat(count(Tuner.of("idle", List.of(0, 3)), fake.device(), array))
                    .isEqualTo(3);
            fake.queue().distortClock(_ -> 0);
            assertThat(count(TUNER, fake.device(), array)).isEqualTo(5);
        }
        assertThat(findsSavedWinner(new FakeAdapter(), TUNER)).isFalse();
    }

    @Test
    void withNoRoomForScratchTheDefaultRuns() {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("maxMemory", "1 MiB"))) {
            IntArray array = fake.device().ints(200_000);
            assertThat(count(TUNER, fake.device(), array)).isEqualTo(5);
            assertThat(array.toArray()).containsOnly(5);
        }
    }

    @Test
    void savedWinnersExpireWithTheCandidatesTheirCodeAndTheDevice() {
        assertThat(findsSavedWinner(new FakeAdapter(), TUNER)).isFalse();
        assertThat(findsSavedWinner(new FakeAdapter(), TUNER)).isTrue();
        assertThat(findsSavedWinner(new FakeAdapter().identity("a newer driver"), TUNER))
                .isFalse();
        assertThat(findsSavedWinner(new FakeAdapter(), Tuner.of("count", List.of(5, 2, 3))))
                .isFalse();
        Consumer<Device> otherCode = device -> {
            IntArray array = device.ints(1);
            TUNER.run(device, value -> Kernels.set(device, array, value));
        };
        assertThat(findsSavedWinner(new FakeAdapter(), otherCode)).isFalse();
        assertThat(findsSavedWinner(new FakeAdapter(), otherCode)).isTrue();
    }

    @Test
    void aDamagedWinnerIsTunedAgain() throws IOException {
        findsSavedWinner(new FakeAdapter(), TUNER);
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                byte[] bytes = Files.readAllBytes(file);
                bytes[bytes.length - 1] ^= 1;
                Files.write(file, bytes);
            }
        }
        assertThat(findsSavedWinner(new FakeAdapter(), TUNER)).isFalse();
        assertThat(findsSavedWinner(new FakeAdapter(), TUNER)).isTrue();
    }

    @Test
    void aDryRunTunesButSkipsTheWork() {
        for (boolean bySetting : new boolean[] {false, true}) {
            try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("dryRun", bySetting))) {
                Device device = fake.device();
                IntArray array = device.ints(1);
                assertThat(count(TUNER, bySetting ? device : device.dryRun(), array))
                        .isEqualTo(2);
                assertThat(array.toArray()).containsExactly(0);
            }
        }
    }

    @Test
    void withTuningOffTheFirstCandidateThatCompilesRuns() {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("autotune", false))) {
            Device device = fake.device();
            IntArray array = device.ints(1);
            Tuner.of("size", List.of(4096, 64, 1))
                    .run(device, size -> device.launch(Grid.of(1, size), _ -> Atomics.add(array, 0, 1)));
            assertThat(array.toArray()).containsExactly(64);
            assertThat(fake.queue().commands(Dispatch.class)).hasSize(1);
        }
    }

    @Test
    void anArrayThatATrialMakesCannotBeKept() {
        for (boolean isOn : new boolean[] {true, false}) {
            try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("autotune", isOn))) {
                Device device = fake.device();
                List<IntArray> kept = new ArrayList<>();
                ThrowingCallable tuning = () -> TUNER.run(device, _ -> {
                    if (kept.isEmpty()) {
                        kept.add(device.ints(new int[] {7}));
                    }
                    Kernels.increment(device, kept.getFirst());
                });
                assertThatThrownBy(tuning).hasMessageContaining("ended with that trial");
                assertThatThrownBy(kept.getFirst()::toArray).hasMessageContaining("before calling run");
                kept.getFirst().close();
                fake.assertNothingIsHeld();
            }
        }
    }

    @Test
    void workOverPlainArraysTakesTheDefaultAndLeavesTheChoiceOpen() {
        try (CapturedLog log = CapturedLog.start();
                FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            int[] plain = new int[1];
            IntArray array = device.ints(1);
            for (boolean isPlain : new boolean[] {true, true, false, true}) {
                TUNER.run(device, launches -> {
                    for (int launch = 0; launch < launches; launch++) {
                        if (isPlain) {
                            device.forEach(1, i -> plain[i]++);
                        } else {
                            Kernels.increment(device, array);
                        }
                    }
                });
            }
            assertThat(plain).containsExactly(5 + 5 + 2);
            assertThat(array.toArray()).containsExactly(2);
            assertThat(log.containing("count is not tuned")).hasSize(1);
        }
    }

    @Test
    void aCaptureTakesAKnownWinnerOrElseTheDefault() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(1);
            try (Graph before = device.capture(() -> count(TUNER, device, array))) {
                before.replay();
                assertThat(array.toArray()).containsExactly(5);
            }
            assertThat(count(TUNER, device, array)).isEqualTo(2);
            try (Graph after = device.capture(() -> count(TUNER, device, array))) {
                after.replay();
                assertThat(array.toArray()).containsExactly(9);
            }
        }
    }

    @Test
    void aCandidateMayUseATunerItself() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(1);
            Tuner.of("outer", List.of(3, 1)).run(device, times -> {
                for (int i = 0; i < times; i++) {
                    count(TUNER, device, array);
                }
            });
            assertThat(array.toArray()).containsExactly(2);
        }
    }

    @Test
    void threadsThatAskAtOnceShareOneSearch() {
        List<String> log = logOf(
                new FakeAdapter().lagging(),
                Settings.of(),
                device -> Threads.race(4, _ -> {
                    IntArray array = device.ints(1);
                    count(TUNER, device, array);
                    assertThat(array.toArray()).containsExactly(2);
                }));
        assertThat(log).filteredOn(line -> line.endsWith("wins")).hasSize(1);
    }

    @Test
    void aLongSearchShowsItsProgress() {
        try (CapturedLog log = CapturedLog.start();
                FakeDevice fake = new FakeAdapter().start()) {
            long end = System.nanoTime() + 2_100_000_000L;
            Tuner.of("slow", List.of(1, 2)).run(fake.device(), _ -> {
                while (System.nanoTime() - end < 0) {
                    LockSupport.parkNanos(end - System.nanoTime());
                }
            });
            assertThat(log.containing("")).containsExactly("info: tuning slow: reading 2 of 2");
        }
    }

    @Test
    void badArgumentsAreNamed() {
        assertThatThrownBy(() -> Tuner.of("none", List.of())).hasMessage("The tuner none needs at least one candidate");
        assertThatThrownBy(() -> TUNER.forSizes(-1)).hasMessageContaining("sizes from 0 to 2^62, not -1");
        assertThatThrownBy(() -> TUNER.withTarget(Duration.ofSeconds(-1))).hasMessageContaining("negative target");
    }

    /** A run that saw an earlier run's results, or a temporary that is not zeros, would fault. */
    @OnEveryDevice
    void everyTrialStartsFromTheCallersContents(Device device) {
        try (IntArray state = device.ints(new int[] {7, 7, 7});
                IntArray counts = device.ints(new int[] {3, 1, 1})) {
            Tuner.of("in place", List.of(1, 2)).run(device, _ -> {
                try (IntArray temporary = device.ints(3)) {
                    device.launch(Grid.indirect(counts, 1), item -> {
                        int i = item.globalIndex();
                        if (state.get(i) != 7 || temporary.get(i) != 0) {
                            throw new IllegalStateException("stale");
                        }
                        temporary.set(i, 8 + i);
                    });
                    state.copyFrom(temporary);
                }
            });
            assertThat(state.toArray()).containsExactly(8, 9, 10);
        }
    }
}
