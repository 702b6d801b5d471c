package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.HalfArray;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.Attention;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** {@link Attention#backward} over halves, against the backward pass of {@code scaled_dot_product_attention}. */
final class GpuAttentionGradients extends LibraryBenchmark {
    private static final int BATCH = 4;
    private static final int HEADS = 32;
    private static final int LENGTH = 4096;
    private static final int SIZE = 128;
    private static final int SAMPLES = 8;
    private static final double SCALE = 1 / Math.sqrt(SIZE);

    /** As PyTorch computes it. Ours computes two of them twice, which is not counted. */
    private static final int PRODUCTS = 5;

    GpuAttentionGradients(GpuDriver driver, Map<String, Double> targets) {
        super(driver, targets);
    }

    @Override
    public String name() {
        return "attention-backward-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "backward attention f16, %s x %s x %s x %s"
                .formatted(BATCH, scaled(HEADS, sizes), scaled(LENGTH, sizes), SIZE);
    }

    @Override
    String operation(Setup.Sizes sizes) {
        return "attention-backward:%s:%s:%s:%s".formatted(BATCH, scaled(HEADS, sizes), scaled(LENGTH, sizes), SIZE);
    }

    private static double operations(Setup.Sizes sizes) {
        return 2.0 * PRODUCTS * BATCH * scaled(HEADS, sizes) * scaled(LENGTH, sizes) * scaled(LENGTH, sizes) * SIZE;
    }

    @Override
    double roughSeconds(Setup.Sizes sizes) {
        return operations(sizes) / 500e12;
    }

    @Override
    String figure(Setup.Sizes sizes, double seconds) {
        return teraflops(operations(sizes), seconds);
    }

    @Override
    double secondsPerLaunch(Device device, Setup.Sizes sizes) {
        int heads = scaled(HEADS, sizes);
        int length = scaled(LENGTH, sizes);
        Operand[] all = IntStream.range(0, 8)
                .mapToObj(seed -> Operand.random(device, Format.F16, seed + 1, BATCH, heads, length, SIZE))
                .toArray(Operand[]::new);
        try (Operand sums = Operand.random(device, Format.F32, 0, BATCH, heads, length)) {
            Attention.apply(
                    device,
                    all[0].tensor(),
                    all[1].tensor(),
                    all[2].tensor(),
                    all[3].tensor(),
                    sums.floats(),
                    Attention.options());
            Runnable launch = () -> Attention.backward(
                    device,
                    all[0].tensor(),
                    all[1].tensor(),
                    all[2].tensor(),
                    all[3].tensor(),
                    sums.floats(),
                    all[4].tensor(),
                    all[5].tensor(),
                    all[6].tensor(),
                    all[7].tensor(),
                    Attention.options());
            launch.run();
            float[] out = ((HalfArray) all[3].tensor().array()).toArray();
            Formula formula = new Formula(
                    all[0],
                    all[1],
                    all[2],
                    all[4],
                    i -> out[i],
                    sums.floats().array().toArray(),
                    length);
            // A gradient's elements are about a fifth of one over the root of the length.
            double tolerance = 2 * Format.F16.roundoff / Math.sqrt(length);
            all[5].check(SAMPLES, formula::ofQueries, tolerance);
            all[6].check(SAMPLES, formula::ofKeys, tolerance);
            all[7].check(SAMPLES, formula::ofValues, tolerance);
            return time(device, launch);
        } finally {
            Operand.closeAll(all);
        }
    }

    /** The gradients in doubles, from what the forward pass has written. A line is a position of one of all the heads. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Formula(
            Operand q, Operand k, Operand v, Operand change, IntToDoubleFunction out, float[] logSumExps, int length) {
        double ofQueries(int index) {
            return overHead(index, key -> ofScore(index / SIZE, key) * k.at(key * SIZE + index % SIZE));
        }

        double ofKeys(int index) {
            return overHead(index, query -> ofScore(query, index / SIZE) * q.at(query * SIZE + index % SIZE));
        }

        double ofValues(int index) {
            return overHead(index, query -> weight(query, index / SIZE) * change.at(query * SIZE + index % SIZE));
        }

        private double overHead(int index, IntToDoubleFunction term) {
            int first = index / SIZE / length * length;
            return IntStream.range(first, first + length).mapToDouble(term).sum();
        }

        private double weight(int query, int key) {
            return Math.exp(SCALE * overFeatures(i -> q.at(query * SIZE + i) * k.at(key * SIZE + i))
                    - logSumExps[query]);
        }

        private double ofScore(int query, int key) {
            return SCALE
                    * weight(query, key)
                    * overFeatures(i ->
                            change.at(query * SIZE + i) * (v.at(key * SIZE + i) - out.applyAsDouble(query * SIZE + i)));
        }

        private static double overFeatures(IntToDoubleFunction term) {
            return IntStream.range(0, SIZE).mapToDouble(term).sum();
        }
    }
}
