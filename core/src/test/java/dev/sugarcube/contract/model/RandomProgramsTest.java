package dev.sugarcube.contract.model;

import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.CapturedLog;
import dev.sugarcube.testing.DriverCalls;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.OnEveryDevice;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs random programs against a sequential model. {@code -Dsugarcube.test.programs=N} runs N times as many, and {@code
 * -Dsugarcube.test.firstProgram=S} starts from the seed that a failure names.
 */
class RandomProgramsTest {
    private static final int SCALE = Integer.getInteger("sugarcube.test.programs", 1);
    private static final int FIRST_SEED = Integer.getInteger("sugarcube.test.firstProgram", 0);
    private static final int[] BATCH_SIZES = {1, 3, 32, 200};

    private static final Set<Call> RARE_CALLS = Set.of(Call.PREBUILD, Call.QUERIES);

    private static Settings settings(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        return Settings.of()
                .with("scheduling", seed % 2 == 0 ? "interleaved" : "sequential")
                .with("batchSize", BATCH_SIZES[(seed + seed / 4) % BATCH_SIZES.length])
                .with("streams", random.nextInt(4) == 0 ? 2 : 64)
                .with("poolLayout", random.nextInt(3) == 0 ? "exclusive" : "sliced")
                .with("queryBudget", random.nextInt(3) == 0 ? 2 : 28);
    }

    private static FakeDevice fake(int seed) {
        SplittableRandom random = new SplittableRandom(~seed);
        // The runtime is told of a watchdog so hasty that it cuts all it can.
        return (seed % 4 == 3 ? new FakeAdapter().watchdog(Duration.ofDays(1)) : new FakeAdapter())
                .seed(seed)
                .lagging()
                .maxStorageBytes(1 << 16)
                .typedStorage(random.nextInt(4) == 0)
                .exclusiveStaging(random.nextBoolean())
                .prebuilds(random.nextInt(4) > 0)
                .clockNeedsIdleDevice(random.nextInt(4) == 0)
                .start(settings(seed)
                        .with("maxPipelines", random.nextInt(8) == 0 ? 4 : 512)
                        .with("watchdogMillis", 1));
    }

    private static void forSeeds(int count, Consumer<Integer> program) {
        for (int seed = FIRST_SEED; seed < FIRST_SEED + count * SCALE; seed++) {
            int current = seed;
            within("seed " + seed + " with " + settings(seed), () -> program.accept(current));
        }
    }

    /** Runs in the background so that a hang fails the test. */
    private static void within(String context, Runnable program) {
        try {
            inBackground(program).join();
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(context + ": " + e.getMessage(), e);
        }
    }

    @OnEveryDevice
    void aRealDeviceFollowsTheModel(Device shared) {
        forSeeds(4, seed -> {
            try (Device device = Sugarcube.open(shared.info().id(), settings(seed))) {
                World world = new World(device, () -> false);
                world.run(seed, 4, 150);
                world.recoverAndClose();
            }
        });
    }

    @Test
    void aDeviceThatLagsAndReordersFollowsTheModel() {
        forSeeds(Breadth.isThorough() ? 24 : 10, seed -> {
            try (FakeDevice fake = fake(seed)) {
                World world = new World(fake.device(), () -> false);
                world.run(seed, 1 + seed % 5, 200);
                world.recoverAndClose();
                fake.assertNothingIsHeld();
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void failingEachDriverCallInTurnLeavesNoStaleByteAndNoLeak(Call call) {
        List<Function<String, RuntimeException>> exceptions =
                List.of(SugarcubeException::new, DeviceMemoryException::new, DeviceLostException::new);
        try (CapturedLog _ = CapturedLog.start()) {
            for (int seed = FIRST_SEED; seed < FIRST_SEED + exceptions.size() * SCALE; seed++) {
                var exception = exceptions.get(seed % exceptions.size());
                assertThat(failInTurn(seed, call, exception)).as("calls failed").isPositive();
            }
        }
    }

    /** Returns how many calls were failed: all that the program makes in a thorough run, and else some. */
    private static int failInTurn(int seed, Call call, Function<String, RuntimeException> exception) {
        AtomicBoolean reached = new AtomicBoolean(true);
        int stride = Breadth.isThorough() ? 1 : 3 + seed % 3;
        int runs = 0;
        for (; reached.get(); runs++) {
            int passing = runs * stride;
            within(
                    "seed " + seed + ", " + call + " number " + passing + " throwing " + exception.apply(""),
                    () -> reached.set(runFailing(seed, call, passing, exception)));
        }
        return runs - 1;
    }

    private static boolean runFailing(int seed, Call call, int passing, Function<String, RuntimeException> exception) {
        try (FakeDevice fake = fake(seed)) {
            DriverCalls calls = fake.calls();
            World world = new World(fake.device(), () -> calls.failures() > 0);
            calls.fail(call, passing, 1, exception);

            world.run(seed, 2, RARE_CALLS.contains(call) ? 80 : 24);

            calls.stopFailing();
            boolean reached = calls.failures() > 0;
            if (calls.isLost()) {
                assertThatThrownBy(fake.device()::sync).isInstanceOf(DeviceLostException.class);
            } else {
                world.recoverAndClose();
                fake.assertNothingIsHeld();
            }
            return reached;
        }
    }
}
