package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One call of {@link Fft} on random numbers, and NumPy's definition of its result. Points are pairs of doubles on the host. */
final class FftCase {
    enum Call {
        FORWARD,
        INVERSE,
        FORWARD_REAL,
        INVERSE_REAL
    }

    enum Memory {
        DENSE,
        SCATTERED,
        /** In place if the shapes are equal, and else overlapping. */
        SHARED
    }

    enum Lambdas {
        NONE,
        COMPLEX,
        REAL_STORE
    }

    private final Call call;
    private final Kind kind;
    private final int[] shape;
    private final int[] axes;
    private int[] givenLengths;
    private Fft.Scaling scaling = Fft.Scaling.BACKWARD;
    private Memory memory = Memory.DENSE;
    private Lambdas lambdas = Lambdas.NONE;

    /** @param shape counts reals along a real axis, whichever tensor has them */
    FftCase(Call call, Kind kind, int[] shape, int... axes) {
        this.call = call;
        this.kind = kind;
        this.shape = shape;
        this.axes = axes;
    }

    FftCase lengths(int... lengths) {
        givenLengths = lengths;
        return this;
    }

    FftCase with(Fft.Scaling newScaling, Memory newMemory, Lambdas newLambdas) {
        scaling = newScaling;
        memory = newMemory;
        lambdas = newLambdas;
        return this;
    }

    /** The forward transform of a line in place, by its definition. */
    static void dft(double[] line) {
        int n = line.length / 2;
        double[] in = line.clone();
        double[] cos = IntStream.range(0, n)
                .mapToDouble(k -> Math.cos(2 * Math.PI * k / n))
                .toArray();
        double[] sin = IntStream.range(0, n)
                .mapToDouble(k -> -Math.sin(2 * Math.PI * k / n))
                .toArray();
        Arrays.fill(line, 0);
        for (int k = 0; k < n; k++) {
            for (int j = 0, angle = 0; j < n; j++, angle = angle + k >= n ? angle + k - n : angle + k) {
                line[2 * k] += in[2 * j] * cos[angle] - in[2 * j + 1] * sin[angle];
                line[2 * k + 1] += in[2 * j] * sin[angle] + in[2 * j + 1] * cos[angle];
            }
        }
    }

    void check(Device gpu, SplittableRandom random, Consumer<double[]> transform) {
        int last = axes.length - 1;
        int[] lengths = givenLengths != null
                ? givenLengths
                : IntStream.of(axes).map(axis -> shape[axis]).toArray();
        int[] from = shape.clone();
        int[] to = shape.clone();
        IntStream.rangeClosed(0, last).forEach(i -> to[axes[i]] = lengths[i]);
        if (call == Call.FORWARD_REAL || call == Call.INVERSE_REAL) {
            int[] spectrum = call == Call.FORWARD_REAL ? to : from;
            spectrum[axes[last]] = spectrum[axes[last]] / 2 + 1;
        }
        int inParts = call == Call.FORWARD_REAL ? 1 : 2;
        int outParts = call == Call.INVERSE_REAL || lambdas == Lambdas.REAL_STORE ? 1 : 2;
        Layout in = layout(random, from, inParts);
        Layout out = layout(random, to, outParts);
        double[] inputs = kind.random(random, Math.max(in.requiredLength(), out.requiredLength()) + 1, 1);

        int[] sources = Trials.indices(in);
        double[] points = new double[sources.length / inParts * 2];
        IntStream.range(0, sources.length).forEach(i -> points[i * 2 / inParts] = inputs[sources[i]]);
        double[] result = expected(points, from, to, lengths, transform);

        try (DeviceArray x = kind.upload(gpu, inputs);
                DeviceArray y = kind.upload(gpu, inputs)) {
            run(gpu, Tensor.of(memory == Memory.SHARED ? y : x, in), Tensor.of(y, out));
            double[] actual = kind.read(y);
            int[] targets = Trials.indices(out);
            double error = 0;
            double size = 0;
            for (int i = 0; i < targets.length; i++) {
                error += Math.pow(actual[targets[i]] - result[i * 2 / outParts], 2);
                size += Math.pow(result[i * 2 / outParts], 2);
                actual[targets[i]] = inputs[targets[i]];
            }
            // A few results may cancel by chance, and the reference's own errors count for doubles.
            double roundings = (targets.length < 32 ? 10 : 1) * (kind == Kind.DOUBLE ? 40 : 12);
            assertThat(Math.sqrt(error))
                    .as("the error of %s", this)
                    .isLessThanOrEqualTo(roundings * kind.rounding * Math.sqrt(size));
            assertThat(Arrays.mismatch(actual, inputs))
                    .as("a changed gap in %s", this)
                    .isEqualTo(-1);
            assertThat(Arrays.mismatch(kind.read(x), inputs))
                    .as("a changed input in %s", this)
                    .isEqualTo(-1);
        }
    }

    private Layout layout(SplittableRandom random, int[] points, int parts) {
        int[] all = IntStream.concat(IntStream.of(points), IntStream.of(2).limit(parts - 1))
                .toArray();
        return memory == Memory.SCATTERED ? Trials.scattered(random, all) : Layout.of(all);
    }

    private void run(Launcher on, Tensor<?> in, Tensor<?> out) {
        Fft.Options options = Fft.along(axes).scaling(scaling);
        options = givenLengths == null ? options : options.lengths(givenLengths);
        if (lambdas != Lambdas.NONE && kind == Kind.FLOAT) {
            options = options.onLoad((z, batch, k) -> z.times(new Complex(weight(batch, k), 0.5f)));
            options = lambdas == Lambdas.COMPLEX
                    ? options.onStore((z, batch, k) -> z.times(new Complex(weight(k, batch), 0.5f)))
                    : options.onStoreReal((z, batch, k) -> z.re() * weight(k, batch) - z.im() * 0.5f);
        } else if (lambdas != Lambdas.NONE) {
            options = options.onLoadDoubles((z, batch, k) -> z.times(new DoubleComplex(weight(batch, k), 0.5)));
            options = lambdas == Lambdas.COMPLEX
                    ? options.onStoreDoubles((z, batch, k) -> z.times(new DoubleComplex(weight(k, batch), 0.5)))
                    : options.onStoreRealDoubles((z, batch, k) -> z.re() * weight(k, batch) - z.im() * 0.5);
        }
        switch (call) {
            case FORWARD -> Fft.forward(on, in, out, options);
            case INVERSE -> Fft.inverse(on, in, out, options);
            case FORWARD_REAL -> Fft.forwardReal(on, in, out, options);
            case INVERSE_REAL -> Fft.inverseReal(on, in, out, options);
        }
    }

    private static int weight(int first, int second) {
        return 1 + (3 * first + second) % 7;
    }

    private double[] expected(double[] inputs, int[] from, int[] to, int[] lengths, Consumer<double[]> transform) {
        boolean isInverse = call == Call.INVERSE || call == Call.INVERSE_REAL;
        double[] points = weighted(inputs, from, true);
        IntStream.range(0, call == Call.FORWARD_REAL ? points.length / 2 : 0).forEach(i -> inputs[2 * i + 1] = 0);
        int[] now = from.clone();
        for (int i = 0; i < axes.length; i++) {
            int n = lengths[i];
            boolean mirrors = call == Call.INVERSE_REAL && i == axes.length - 1;
            boolean isDivided = isInverse == (scaling == Fft.Scaling.BACKWARD);
            double divisor = scaling == Fft.Scaling.ORTHO ? Math.sqrt(n) : isDivided ? n : 1;
            var lines = Trials.lines(Layout.of(now), axes[i]);
            now[axes[i]] = to[axes[i]];
            var results = Trials.lines(Layout.of(now), axes[i]);
            double[] next = new double[2 * Layout.of(now).elementCount()];
            for (int number = 0; number < lines.size() && n > 0; number++) {
                double[] line = new double[2 * n];
                for (int k = 0; k < n; k++) {
                    int source = mirrors ? Math.min(k, n - k) : k;
                    if (source < lines.get(number).length) {
                        line[2 * k] = points[2 * lines.get(number)[source]];
                        line[2 * k + 1] = points[2 * lines.get(number)[source] + 1] * (source == k ? 1 : -1);
                    }
                }
                transform.accept(line);
                for (int k = 0; k < to[axes[i]]; k++) {
                    int source = isInverse ? (n - k) % n : k;
                    next[2 * results.get(number)[k]] = line[2 * source] / divisor;
                    next[2 * results.get(number)[k] + 1] = mirrors ? 0 : line[2 * source + 1] / divisor;
                }
            }
            points = next;
        }
        return weighted(points, to, false);
    }

    /** Does in place what the lambdas do. */
    private double[] weighted(double[] points, int[] sizes, boolean isLoad) {
        for (int i = 0; lambdas != Lambdas.NONE && i < points.length / 2; i++) {
            int[] numbers = {0, 0};
            int[] counts = {1, 1};
            for (int axis = sizes.length - 1, rest = i; axis >= 0; rest /= sizes[axis--]) {
                int own = axis;
                int which = IntStream.of(axes).anyMatch(other -> other == own) == isLoad ? 1 : 0;
                numbers[which] += rest % sizes[axis] * counts[which];
                counts[which] *= sizes[axis];
            }
            double re = points[2 * i];
            points[2 * i] = re * weight(numbers[0], numbers[1]) - points[2 * i + 1] * 0.5;
            points[2 * i + 1] = re * 0.5 + points[2 * i + 1] * weight(numbers[0], numbers[1]);
        }
        return points;
    }

    @Override
    public String toString() {
        return "%s of %s %s along %s, lengths %s, %s, %s, lambdas %s"
                .formatted(
                        call,
                        kind,
                        Arrays.toString(shape),
                        Arrays.toString(axes),
                        Arrays.toString(givenLengths),
                        scaling,
                        memory,
                        lambdas);
    }
}
