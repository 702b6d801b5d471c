package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** Saxpy on the {@code cpu} device, against the parallel loop that one would write by hand. */
abstract class CpuSaxpy implements Benchmark {
    private static final double TARGET = 0.9;

    /** More chunks than cores, so that one late thread does not hold up the rest. */
    private static final int CHUNKS = 4 * Runtime.getRuntime().availableProcessors();

    abstract String kindOfArrays();

    /** Makes the arrays, launches once, checks the result and returns the launch. */
    abstract Runnable prepare(Device device, int length);

    @Override
    public final Row run(Setup setup) {
        int length = 1 << setup.sizes().cpuLogLength();
        float[] x = RandomFloats.X.toArray(length);
        float[] y = RandomFloats.Y.toArray(length);
        Runnable byHand = () -> parallelLoop(Saxpy.K, x, y);
        byHand.run();
        Saxpy.AFTER_ONE_LAUNCH.check(y);
        try (Device device = Sugarcube.open("cpu")) {
            OtherKernels.run(device);
            double[] seconds = Timing.LONG_KERNELS.secondsPerLaunch(
                    new Timing.Work(prepare(device, length), device::sync), new Timing.Work(byHand, () -> {}));
            String work = "saxpy, 2^%d floats, cpu, %s".formatted(setup.sizes().cpuLogLength(), kindOfArrays());
            long bytes = (long) Saxpy.BYTES_PER_ELEMENT * length;
            return Row.ofBandwidth(work, bytes, seconds[0], "parallel loop", OptionalDouble.of(seconds[1]), TARGET);
        }
    }

    private static void parallelLoop(float k, float[] x, float[] y) {
        int size = Math.ceilDiv(y.length, CHUNKS);
        IntStream.range(0, CHUNKS)
                .parallel()
                .forEach(chunk -> loop(k, x, y, chunk * size, Math.min((chunk + 1) * size, y.length)));
    }

    private static void loop(float k, float[] x, float[] y, int from, int to) {
        for (int i = from; i < to; i++) {
            y[i] = k * x[i] + y[i];
        }
    }
}
