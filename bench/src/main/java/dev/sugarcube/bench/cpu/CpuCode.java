package dev.sugarcube.bench.cpu;

import dev.sugarcube.Device;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.cpu.Contest.Entry;
import dev.sugarcube.bench.cpu.CpuKernels.Result;
import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.ChildJvm;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The speed of the code that {@code cpu} runs. With the Vector API, it is measured in a JVM of its own. */
public record CpuCode(Work work, boolean hasVectorApi) implements Benchmark {
    /** Vector code takes over only once HotSpot has optimised it. */
    private static final long WARM_UP_NANOS = 5_000_000_000L;

    public enum Work {
        GELU,
        GELU_TANH,
        GELU_MATH,
        PRODUCT,
        TILES
    }

    @Override
    public String name() {
        return "cpu-" + work.name().toLowerCase(Locale.ROOT).replace('_', '-') + (hasVectorApi ? "-vector-api" : "");
    }

    @Override
    public Row run(Setup setup) throws IOException, InterruptedException {
        boolean isFull = setup.sizes().areFull();
        int logLength = setup.sizes().cpuLogLength();
        double[] seconds = hasVectorApi ? inChild(logLength, isFull) : measure(work, logLength, isFull);
        String where = ", cpu" + (hasVectorApi ? " with the Vector API" : "");
        int side = sideOf(logLength);
        OptionalDouble peer = OptionalDouble.of(seconds[1]);
        return switch (work) {
            case GELU, GELU_TANH, GELU_MATH ->
                Row.ofSpeed(
                        "GELU by " + (work == Work.GELU ? "erf" : work == Work.GELU_TANH ? "tanh" : "Math.tanh")
                                + ", 2^" + logLength + " floats" + where,
                        seconds[0],
                        "parallel stream",
                        peer,
                        3);
            case PRODUCT ->
                Row.ofSpeed(
                        "matrix product, " + side + "^3" + where,
                        seconds[0],
                        "BLAS",
                        isFull ? CpuBlas.secondsPerProduct(side) : OptionalDouble.empty(),
                        hasVectorApi ? 0.6 : 0.4);
            case TILES -> Row.ofSpeed("product of tiles, " + side + "^3" + where, seconds[0], "best loop", peer, 1.2);
        };
    }

    private double[] inChild(int logLength, boolean isFull) throws IOException, InterruptedException {
        ProcessBuilder child = ChildJvm.command(
                List.of("--add-modules=jdk.incubator.vector"), CpuCode.class, work.name(), "" + logLength, "" + isFull);
        return ChildJvm.run(child, 2).lines().stream()
                .mapToDouble(Double::parseDouble)
                .toArray();
    }

    /** The child's program. */
    public static void main(String[] args) {
        for (double seconds :
                measure(Work.valueOf(args[0]), Integer.parseInt(args[1]), Boolean.parseBoolean(args[2]))) {
            System.out.println(seconds);
        }
    }

    private static int sideOf(int logLength) {
        return 1 << (logLength / 2 - 2);
    }

    /** Our seconds, and plain Java's. */
    private static double[] measure(Work work, int logLength, boolean isFull) {
        try (Device device = Sugarcube.open("cpu")) {
            Entry entry = new Entry(work.name(), c -> {
                switch (work) {
                    case GELU -> erf(c, 1 << logLength);
                    case GELU_TANH -> tanh(c, 1 << logLength);
                    case GELU_MATH -> math(c, 1 << logLength);
                    case PRODUCT -> {
                        TensorContests.product(c, sideOf(logLength), false);
                        // Plain Java runs once, for the check. Ours then runs back to back, as BLAS does.
                        c.peers.getLast().run();
                        c.peers.replaceAll(_ -> () -> {});
                    }
                    case TILES -> TensorContests.product(c, sideOf(logLength), true);
                }
                for (long start = System.nanoTime(); isFull && System.nanoTime() - start < WARM_UP_NANOS; ) {
                    c.ours.run();
                    device.sync();
                }
            });
            Result result = CpuKernels.measure(device, entry, isFull);
            return new double[] {result.seconds(), result.peerSeconds()};
        }
    }

    private static void erf(Contest c, int length) {
        float[] x = normalNumbers(length);
        float[] ours = new float[length];
        float[] peers = new float[length];
        c.ours = () -> c.device.forEach(length, i -> ours[i] = byErf(x[i]));
        c.peers.add(() -> IntStream.range(0, length).parallel().forEach(i -> peers[i] = byErf(x[i])));
        c.check = () -> Contest.requireClose(ours, peers, 0, 0);
    }

    private static void tanh(Contest c, int length) {
        float[] x = normalNumbers(length);
        float[] ours = new float[length];
        float[] peers = new float[length];
        c.ours = () -> c.device.forEach(length, i -> ours[i] = byTanh(x[i]));
        c.peers.add(() -> IntStream.range(0, length).parallel().forEach(i -> peers[i] = byTanh(x[i])));
        c.check = () -> Contest.requireClose(ours, peers, 0, 0);
    }

    private static void math(Contest c, int length) {
        float[] x = normalNumbers(length);
        float[] ours = new float[length];
        float[] peers = new float[length];
        c.ours = () -> c.device.forEach(length, i -> ours[i] = inDoubles(x[i]));
        c.peers.add(() -> IntStream.range(0, length).parallel().forEach(i -> peers[i] = inDoubles(x[i])));
        c.check = () -> Contest.requireClose(ours, peers, 0, 0);
    }

    /** A layer's activations are spread so. Uniform numbers would cost the stream more mispredicted branches. */
    private static float[] normalNumbers(int length) {
        SplittableRandom random = new SplittableRandom(1);
        float[] numbers = new float[length];
        for (int i = 0; i < length; i++) {
            numbers[i] = (float) random.nextGaussian();
        }
        return numbers;
    }

    private static float inDoubles(double v) {
        return (float) (0.5 * v * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (v + 0.044715 * Math.pow(v, 3)))));
    }

    private static float byErf(float v) {
        return 0.5f * v * (1 + FloatMath.erf(v * 0.70710677f));
    }

    private static float byTanh(float v) {
        return 0.5f * v * (1 + FloatMath.tanh(0.7978846f * (v + 0.044715f * v * v * v)));
    }
}
