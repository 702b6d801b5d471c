package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a stream, a captured lambda and a {@code try} cost, against the same work as a loop. Each item takes the mean of those
 * levels in a window that are a multiple of eight, and many windows have none.
 *
 * @param driver none for {@code cpu}
 */
public record OrdinaryCode(Optional<GpuDriver> driver) implements Benchmark {
    private static final double TARGET = 0.95;
    private static final int WINDOW = 16;

    @Override
    public String name() {
        return "ordinary-" + driverId();
    }

    private String driverId() {
        return driver.map(GpuDriver::id).orElse("cpu");
    }

    @Override
    public Row run(Setup setup) {
        int logLength = (driver.isPresent()
                        ? setup.sizes().gpuLogLength()
                        : setup.sizes().cpuLogLength())
                - 4;
        String work = "a stream, a lambda and a try, 2^" + logLength + " windows, ";
        Optional<String> id = driver.isPresent() ? driver.flatMap(setup::gpu).map(DeviceInfo::id) : Optional.of("cpu");
        if (id.isEmpty()) {
            return Row.withoutResult(work + driverId(), Row.NO_GPU);
        }
        try (Device device = Sugarcube.open(id.get())) {
            int length = 1 << logLength;
            FloatArray x = RandomFloats.X.toDevice(device, length + WINDOW);
            FloatArray means = device.floats(length);
            Timing.Work[] forms = Stream.of(
                            ordinary(x, means, level -> level * level + 1, WINDOW), loop(x, means, WINDOW))
                    .map(kernel -> checked(device, kernel, means))
                    .toArray(Timing.Work[]::new);
            double[] seconds = Timing.LONG_KERNELS.secondsPerLaunch(forms);
            return Row.ofSpeed(work + id.get(), seconds[0], "a loop", OptionalDouble.of(seconds[1]), TARGET);
        }
    }

    private static Timing.Work checked(Device device, Kernel1D kernel, FloatArray means) {
        device.forEach(means.length(), i -> means.set(i, Float.NaN));
        device.forEach(means.length(), kernel);
        new Expected(i -> mean(k -> level(RandomFloats.X.at(k)), i, WINDOW), 0).check(means);
        return new Timing.Work(() -> device.forEach(means.length(), kernel), device::sync);
    }

    private static int level(float value) {
        return (int) (100 * value);
    }

    private static Kernel1D ordinary(FloatArray x, FloatArray means, IntUnaryOperator weight, int window) {
        return i -> {
            int[] count = {0};
            int total = IntStream.range(0, window)
                    .map(k -> level(x.get(i + k)))
                    .filter(level -> (level & 7) == 0)
                    .peek(_ -> count[0]++)
                    .map(weight)
                    .sum();
            try {
                int mean = total / count[0];
                means.set(i, (float) mean);
            } catch (ArithmeticException _) {
                means.set(i, -1);
            }
        };
    }

    private static Kernel1D loop(FloatArray x, FloatArray means, int window) {
        return i -> means.set(i, (float) mean(k -> level(x.get(k)), i, window));
    }

    private static int mean(IntUnaryOperator levels, int start, int window) {
        int total = 0;
        int count = 0;
        for (int k = 0; k < window; k++) {
            int level = levels.applyAsInt(start + k);
            if ((level & 7) == 0) {
                total += level * level + 1;
                count++;
            }
        }
        return count == 0 ? -1 : total / count;
    }
}
