package dev.sugarcube.bench.runtime;

import dev.sugarcube.Comptime;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Unroll;
import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * The time to a new kernel's first result in a warm JVM, with the driver's compiler, for 100 steps and for 1,000. Each kernel
 * has a constant of its own, so that no cache holds it.
 */
public final class FirstResultGrowth implements Benchmark {
    private static final double LIMIT_GROWTH = 15;
    private static final int SCALE = 10;
    private static final int ITEMS = 64;
    private static final int ROUNDS = 3;

    public enum Step {
        LOADS,
        CALLS
    }

    private final Step step;
    private final Optional<GpuDriver> driver;

    /** Without a driver it runs on {@code cpu}. */
    public FirstResultGrowth(Step step, Optional<GpuDriver> driver) {
        this.step = step;
        this.driver = driver;
    }

    @Override
    public String name() {
        return "growth-" + step.name().toLowerCase(Locale.ROOT) + "-" + driverId();
    }

    private String driverId() {
        return driver.map(GpuDriver::id).orElse("cpu");
    }

    @Override
    public Row run(Setup setup) {
        String work = "first result of 100 checked " + step.name().toLowerCase(Locale.ROOT) + ", ";
        Optional<String> id = driver.isEmpty()
                ? Optional.of("cpu")
                : driver.flatMap(setup::gpu).map(DeviceInfo::id);
        if (id.isEmpty()) {
            return Row.withoutResult(work + driverId(), Row.NO_GPU);
        }
        int steps = setup.sizes().areFull() ? 100 : 2;
        double[] small = new double[setup.sizes().areFull() ? ROUNDS : 1];
        double[] large = new double[small.length];
        try (Device device = Sugarcube.open(id.get(), Settings.of().with("cache", false))) {
            for (int round = 0; round < small.length; round++) {
                large[round] = time(device, SCALE * steps);
                small[round] = time(device, steps);
            }
        }
        return Row.ofScaling(work + id.get(), Timing.median(small), Timing.median(large), LIMIT_GROWTH);
    }

    private double time(Device device, int steps) {
        int[] next = IntStream.range(0, ITEMS).map(i -> (5 * i + 3) % ITEMS).toArray();
        int[] out = new int[ITEMS];
        int salt = ThreadLocalRandom.current().nextInt();
        Kernel1D kernel = step == Step.LOADS
                ? i -> out[i] = loads(next, i, steps, salt)
                : i -> out[i] = calls(next, i, steps, salt);
        long start = System.nanoTime();
        device.forEach(ITEMS, kernel);
        double seconds = (System.nanoTime() - start) / 1e9;
        int[] actual = out.clone();
        IntStream.range(0, ITEMS).forEach(kernel::run);
        if (!Arrays.equals(actual, out)) {
            throw new IllegalStateException("The result differs from plain Java's");
        }
        return seconds;
    }

    private static int loads(int[] next, int x, int steps, @Comptime int salt) {
        for (@Unroll int k = 0; k < steps; k++) {
            x = next[x];
        }
        return x ^ salt;
    }

    private static int calls(int[] next, int x, int steps, @Comptime int salt) {
        for (@Unroll int k = 0; k < steps; k++) {
            x = scramble(next, x);
        }
        return x ^ salt;
    }

    /** Has a loop, a branch and three checks. */
    private static int scramble(int[] next, int x) {
        int y = next[x];
        for (int k = 0; k < (x & 3); k++) {
            y = y * 31 + next[(y ^ k) & (ITEMS - 1)];
        }
        for (@Unroll int k = 0; k < 6; k++) {
            y = (y ^ y >>> 15) * 0x2c1b3c6d + k;
        }
        if ((y & 8) == 0) {
            y += next[next[x]];
        }
        return y >>> 26;
    }
}
