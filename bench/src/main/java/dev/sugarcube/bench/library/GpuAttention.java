package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.IntParam;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.Attention;
import dev.sugarcube.kernels.AttentionOptions;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** {@link Attention} over halves against {@code scaled_dot_product_attention}. */
final class GpuAttention extends LibraryBenchmark {
    enum Kind {
        FULL,
        CAUSAL,
        /** Each query sees the latest quarter of the positions. The peer is FlexAttention. */
        WINDOW,
        /** ALiBi, which adds a multiple of the distance to each score. The peer is FlexAttention. */
        BIAS,
        /** One query for each head, whose speed is that of reading the cache. */
        DECODE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static final int BATCH = 4;
    private static final int HEADS = 32;
    private static final int LENGTH = 4096;
    private static final int SIZE = 128;
    private static final int SAMPLES = 32;

    private final Kind kind;

    GpuAttention(Kind kind, GpuDriver driver, Map<String, Double> targets) {
        super(driver, targets);
        this.kind = kind;
    }

    /** The heads shrink too, since their work would otherwise stay large. */
    private record Shape(int heads, int queries, int keys) {
        int window() {
            return Math.ceilDiv(keys, 4);
        }

        float slope(int head) {
            return FloatMath.pow(2, -8f * (head + 1) / heads);
        }
    }

    private Shape shape(Setup.Sizes sizes) {
        int keys = scaled(LENGTH, sizes);
        return new Shape(scaled(HEADS, sizes), kind == Kind.DECODE ? 1 : keys, keys);
    }

    @Override
    public String name() {
        return "attention-" + kind + "-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        Shape shape = shape(sizes);
        return "%sattention f16, %s x %s x %s x %s"
                .formatted(kind == Kind.FULL ? "" : kind + " ", BATCH, shape.heads(), shape.keys(), SIZE);
    }

    @Override
    String operation(Setup.Sizes sizes) {
        Shape shape = shape(sizes);
        return "attention:%s:%s:%s:%s:%s:%s".formatted(kind, BATCH, shape.heads(), shape.queries(), shape.keys(), SIZE);
    }

    private double multiplications(Setup.Sizes sizes) {
        Shape shape = shape(sizes);
        double visible = kind == Kind.CAUSAL ? 1 / 2.0 : kind == Kind.WINDOW ? 7 / 32.0 : 1;
        return 2 * visible * BATCH * shape.heads() * shape.queries() * shape.keys() * SIZE;
    }

    @Override
    double roughSeconds(Setup.Sizes sizes) {
        return multiplications(sizes) / (kind == Kind.DECODE ? 1.5e12 : 300e12);
    }

    @Override
    String figure(Setup.Sizes sizes, double seconds) {
        return kind == Kind.DECODE
                ? Row.bandwidth((long) (multiplications(sizes) * Format.F16.bytes), seconds)
                : teraflops(2 * multiplications(sizes), seconds);
    }

    @Override
    double secondsPerLaunch(Device device, Setup.Sizes sizes) {
        Shape shape = shape(sizes);
        try (Operand q = Operand.random(device, Format.F16, 1, BATCH, shape.heads(), shape.queries(), SIZE);
                Operand k = Operand.random(device, Format.F16, 2, BATCH, shape.heads(), shape.keys(), SIZE);
                Operand v = Operand.random(device, Format.F16, 3, BATCH, shape.heads(), shape.keys(), SIZE);
                Operand out = Operand.random(device, Format.F16, 4, BATCH, shape.heads(), shape.queries(), SIZE);
                FloatArray slopes = device.floats(shape.heads())) {
            device.forEach(shape.heads(), head -> slopes.set(head, shape.slope(head)));
            AttentionOptions options = kind == Kind.WINDOW
                    ? Attention.options().window(shape.window())
                    : Attention.options().bias((_, head, query, key) -> slopes.get(head) * (key - query));
            IntParam length = new IntParam(shape.keys());
            Runnable launch = switch (kind) {
                case FULL -> () -> Attention.apply(device, q.tensor(), k.tensor(), v.tensor(), out.tensor());
                case CAUSAL -> () -> Attention.causal(device, q.tensor(), k.tensor(), v.tensor(), out.tensor());
                case WINDOW, BIAS ->
                    () -> Attention.apply(device, q.tensor(), k.tensor(), v.tensor(), out.tensor(), options);
                case DECODE -> () -> Attention.cached(device, q.tensor(), k.tensor(), v.tensor(), length, out.tensor());
            };
            launch.run();
            // Equal weights would be off by about a fifth of one over the root of the length, which is far more.
            // A bias leaves few keys to even out the roundings, and larger outputs.
            out.check(
                    SAMPLES,
                    index -> expected(shape, q, k, v, index),
                    Format.F16.roundoff * (kind == Kind.BIAS ? 4 : 0.5));
            return time(device, launch);
        }
    }

    private double expected(Shape shape, Operand q, Operand k, Operand v, int index) {
        int line = index / SIZE;
        double[] query =
                IntStream.range(0, SIZE).mapToDouble(i -> q.at(line * SIZE + i)).toArray();
        int first = line / shape.queries() * shape.keys();
        int position = line % shape.queries();
        int end = kind == Kind.CAUSAL || kind == Kind.WINDOW ? position + 1 : shape.keys();
        double slope = kind == Kind.BIAS ? shape.slope(line / shape.queries() % shape.heads()) : 0;
        double sum = 0;
        double total = 0;
        for (int key = first + (kind == Kind.WINDOW ? Math.max(end - shape.window(), 0) : 0);
                key < first + end;
                key++) {
            double score = 0;
            for (int i = 0; i < SIZE; i++) {
                score += query[i] * k.at(key * SIZE + i);
            }
            double weight = Math.exp(score / Math.sqrt(SIZE) + slope * (key - first - end));
            sum += weight * v.at(key * SIZE + index % SIZE);
            total += weight;
        }
        return sum / total;
    }
}
