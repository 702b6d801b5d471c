package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.harness.SharedDevices;
import dev.sugarcube.bench.peers.Timing;
import dev.sugarcube.kernels.Parallel;
import dev.sugarcube.kernels.Reduce;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** The rows for {@code range.filter.mapToDouble.sum}, which adds the positive half of some floats. */
public final class PipelineBenchmarks {
    public static final List<Benchmark> ALL =
            List.of(new OnGpu(GpuDriver.CUDA), new OnGpu(GpuDriver.VULKAN), new OnGpu(GpuDriver.WGPU), new OnCpu());

    private static final String WORK = "range.filter.mapToDouble.sum, 2^%d floats";

    private static final int WARM_UP_CALLS = 30_000;
    private static final int WARM_UP_LENGTH = 1 << 12;

    /** Queued sums of the same array stand for the speed of memory. The pipeline also waits for each result. */
    private static final class OnGpu extends GpuBenchmark {
        OnGpu(GpuDriver driver) {
            super(driver);
        }

        @Override
        public String name() {
            return "pipeline-" + driver.id();
        }

        @Override
        public String work(Setup.Sizes sizes) {
            return WORK.formatted(sizes.gpuLogLength());
        }

        @Override
        public Row measure(String work, DeviceInfo gpu, Setup setup) {
            if (!gpu.has(DeviceFeature.DOUBLE)) {
                return Row.withoutResult(work, "no doubles");
            }
            int length = 1 << setup.sizes().gpuLogLength();
            Device device = SharedDevices.get(gpu);
            try (FloatArray x = device.uninitializedFloats(length);
                    FloatArray total = device.floats(1)) {
                device.forEach(length, i -> x.set(i, RandomFloats.X.at(i)));
                check(sum(device, x), length);
                // The host's time adds to each result's, so HotSpot should have compiled its code.
                FloatArray few = x.slice(0, Math.min(length, WARM_UP_LENGTH));
                for (int call = 0; setup.sizes().areFull() && call < WARM_UP_CALLS; call++) {
                    sum(device, few);
                }
                double[] seconds = Timing.LONG_KERNELS.secondsPerLaunch(
                        new Timing.Work(() -> sum(device, x), device::sync),
                        new Timing.Work(() -> Reduce.sum(device, x, total), device::sync));
                Row row = Row.ofBandwidth(
                        work,
                        (long) Float.BYTES * length,
                        seconds[0],
                        "Reduce.sum",
                        OptionalDouble.of(seconds[1]),
                        0.9);
                return driver == GpuDriver.CUDA ? row : row.withoutTarget();
            }
        }
    }

    private record OnCpu() implements Benchmark {
        private static final Timing TIMING = new Timing(3, 4, 7);

        @Override
        public String name() {
            return "pipeline-cpu";
        }

        @Override
        public Row run(Setup setup) {
            int logLength = setup.sizes().cpuLogLength();
            float[] plain = RandomFloats.X.toArray(1 << logLength);
            try (Device device = Sugarcube.open("cpu")) {
                FloatArray x = device.floats(plain);
                check(sum(device, x), plain.length);
                double[] seconds = TIMING.secondsPerLaunch(
                        new Timing.Work(() -> sum(device, x), () -> {}), new Timing.Work(() -> sum(plain), () -> {}));
                return Row.ofBandwidth(
                        WORK.formatted(logLength) + ", cpu",
                        (long) Float.BYTES * plain.length,
                        seconds[0],
                        "parallel stream",
                        OptionalDouble.of(seconds[1]),
                        1);
            }
        }
    }

    private PipelineBenchmarks() {}

    private static double sum(Device device, FloatArray x) {
        return Parallel.range(device, 0, x.length())
                .filter(i -> x.get(i) > 0)
                .mapToDouble(x::get)
                .sum();
    }

    private static double sum(float[] x) {
        return IntStream.range(0, x.length)
                .parallel()
                .filter(i -> x[i] > 0)
                .mapToDouble(i -> x[i])
                .sum();
    }

    /** The floats are multiples of 2^-21, so their sum is exact in any order. */
    private static void check(double actual, int length) {
        double expected = 0;
        // A stream here would spoil the peer's profile in HotSpot.
        for (int i = 0; i < length; i++) {
            expected += Math.max(RandomFloats.X.at(i), 0);
        }
        if (actual != expected) {
            throw new IllegalStateException("the sum is " + actual + ", but plain Java gives " + expected);
        }
    }
}
