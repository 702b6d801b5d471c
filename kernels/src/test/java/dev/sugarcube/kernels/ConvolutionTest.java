package dev.sugarcube.kernels;

import static dev.sugarcube.kernels.Sample.Format.BFLOAT16;
import static dev.sugarcube.kernels.Sample.Format.DOUBLE;
import static dev.sugarcube.kernels.Sample.Format.FLOAT;
import static dev.sugarcube.kernels.Sample.Format.HALF;
import static dev.sugarcube.kernels.Storage.CHANNELS_FIRST;
import static dev.sugarcube.kernels.Storage.CHANNELS_LAST;
import static dev.sugarcube.kernels.Storage.SCATTERED;
import static dev.sugarcube.kernels.Trials.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.Convolution.Options;
import dev.sugarcube.kernels.Sample.Format;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each type, layout and rank is another kernel to compile, so only a real GPU gets them in random combinations. */
@SoftwareGpus("vulkan")
class ConvolutionTest {
    private static final int GPU_ROUNDS = Integer.getInteger("sugarcube.test.convolutions", 10);

    private final SplittableRandom random = Trials.random();

    private record Axis(int size, int taps, int stride, int before, int after, int dilation) {
        static Axis of(int size, int taps, int stride, int padding) {
            return new Axis(size, taps, stride, padding, padding, 1);
        }

        int windows() {
            int count = 0;
            while (count * stride + (taps - 1) * dilation < before + size + after) {
                count++;
            }
            return count;
        }
    }

    /** The channels and the filters are those of one group. */
    private record Case(int images, int groups, int channels, int filters, List<Axis> axes) {
        Case(int images, int groups, int channels, int filters, Axis... axes) {
            this(images, groups, channels, filters, List.of(axes));
        }

        int[] each(ToIntFunction<Axis> number) {
            return axes.stream().mapToInt(number).toArray();
        }

        int[] shape(int first, int second, ToIntFunction<Axis> size) {
            return IntStream.concat(IntStream.of(first, second), axes.stream().mapToInt(size))
                    .toArray();
        }

        int[] inShape() {
            return shape(images, groups * channels, Axis::size);
        }

        int[] weightsShape() {
            return shape(groups * filters, channels, Axis::taps);
        }

        int[] outShape() {
            return shape(images, groups * filters, Axis::windows);
        }

        Options options() {
            return Convolution.options()
                    .withStride(each(Axis::stride))
                    .withPadding(each(Axis::before), each(Axis::after))
                    .withDilation(each(Axis::dilation))
                    .withGroups(groups);
        }

        /** Visits each triple of positions that the convolution relates. */
        void forEachTerm(Term term) {
            int[] in = new int[axes.size() + 2];
            Sample.forEachPosition(
                    outShape(),
                    out -> Sample.forEachPosition(shape(1, channels, Axis::taps), weight -> {
                        weight[0] = out[1];
                        in[0] = out[0];
                        in[1] = out[1] / filters * channels + weight[1];
                        for (int i = 2; i < in.length; i++) {
                            Axis axis = axes.get(i - 2);
                            in[i] = out[i] * axis.stride() + weight[i] * axis.dilation() - axis.before();
                            if (in[i] < 0 || in[i] >= axis.size()) {
                                return;
                            }
                        }
                        term.accept(in, weight, out);
                    }));
        }
    }

    private interface Term {
        void accept(int[] in, int[] weight, int[] out);
    }

    /** What a result should hold. */
    private static final class Sums {
        private final int[] shape;
        private final Layout dense;
        private final double[] sums;
        private final double[] magnitudes;

        Sums(int[] shape) {
            this.shape = shape;
            this.dense = Layout.of(shape);
            this.sums = new double[dense.elementCount()];
            this.magnitudes = new double[sums.length];
        }

        void add(int[] position, double term) {
            int index = dense.indexOf(position);
            sums[index] += term;
            magnitudes[index] += Math.abs(term);
        }

        void assertIn(Sample result) {
            result.readBack();
            double roundoff = (result.type == DOUBLE ? DOUBLE : FLOAT).roundoff;
            Sample.forEachPosition(shape, position -> {
                int index = dense.indexOf(position);
                result.assertNear(sums[index], 16 * roundoff * (magnitudes[index] + 1), position);
            });
        }
    }

    private record Form(Format inputs, Format results, Storage images, Storage weights) {
        static Form of(Format type, Storage storage) {
            return new Form(type, type, storage, storage);
        }
    }

    /** Checks the convolution and both gradients. */
    private void check(Device gpu, Form form, Case layer) {
        Sample in = form.images().sample(gpu, random, form.inputs(), layer.inShape());
        Sample weights = form.weights().sample(gpu, random, form.inputs(), layer.weightsShape());
        Sample outGradient = form.images().sample(gpu, random, form.inputs(), layer.outShape());
        Sample out = form.images().sample(gpu, random, form.results(), layer.outShape());
        Sample inGradient = form.images().sample(gpu, random, form.results(), layer.inShape());
        Sample weightsGradient = form.weights().sample(gpu, random, form.results(), layer.weightsShape());
        Sums ofOut = new Sums(layer.outShape());
        Sums ofIn = new Sums(layer.inShape());
        Sums ofWeights = new Sums(layer.weightsShape());
        layer.forEachTerm((x, w, y) -> {
            ofOut.add(y, in.at(x) * weights.at(w));
            ofIn.add(x, outGradient.at(y) * weights.at(w));
            ofWeights.add(w, in.at(x) * outGradient.at(y));
        });
        try {
            Options options = layer.options();
            assertThat(Convolution.outputShape(in.tensor.layout(), weights.tensor.layout(), options))
                    .isEqualTo(layer.outShape());
            Convolution.apply(gpu, in.tensor, weights.tensor, out.tensor, options);
            Convolution.inputGradient(gpu, outGradient.tensor, weights.tensor, inGradient.tensor, options);
            Convolution.weightsGradient(gpu, in.tensor, outGradient.tensor, weightsGradient.tensor, options);
            ofOut.assertIn(out);
            ofIn.assertIn(inGradient);
            ofWeights.assertIn(weightsGradient);
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(form + ", " + layer, e);
        }
        Stream.of(in, weights, outGradient, out, inGradient, weightsGradient)
                .forEach(sample -> sample.tensor.array().close());
    }

    private Axis randomAxis(int longest) {
        return new Axis(
                random.nextInt(1, longest + 1),
                random.nextInt(1, 5),
                random.nextInt(1, 4),
                random.nextInt(4),
                random.nextInt(4),
                random.nextInt(1, 3));
    }

    private Case randomCase(int rank, int groups, int channels, int filters) {
        int longest = List.of(90, 12, 5).get(rank - 1);
        List<Axis> axes = Stream.generate(() -> randomAxis(longest)).limit(rank).toList();
        return new Case(random.nextInt(1, 4), groups, channels, filters, axes);
    }

    @OnEveryDevice
    void depthwiseWithChannelsLast(Device gpu) {
        Form form = Form.of(HALF, CHANNELS_LAST);
        check(gpu, form, new Case(2, 16, 1, 1, Axis.of(7, 3, 2, 1), Axis.of(6, 3, 2, 1)));
        for (int round = 0; round < (Breadth.isFull(gpu) ? 3 : 0); round++) {
            check(gpu, form, randomCase(2, 8 * random.nextInt(1, 4), 1, 1));
        }
    }

    @OnEveryDevice
    void productsOfFloatsWithChannelsFirst(Device gpu) {
        check(
                gpu,
                Form.of(FLOAT, CHANNELS_FIRST),
                new Case(2, 2, 17, 19, Axis.of(9, 3, 1, 1), new Axis(11, 2, 1, 2, 0, 2)));
    }

    @Test
    void aCpuTakesAnyRankLayoutAndGroups() {
        try (Device cpu = Sugarcube.open("cpu")) {
            check(cpu, Form.of(DOUBLE, SCATTERED), randomCase(3, 2, 3, 5));
            check(cpu, Form.of(FLOAT, CHANNELS_FIRST), new Case(1, 1, 1, 1, Axis.of(3000, 2990, 1, 3)));
            check(cpu, Form.of(FLOAT, CHANNELS_LAST), new Case(2, 1, 20, 52, Axis.of(60, 1, 1, 0)));
            // Several panels, and several stretches of a line.
            check(cpu, Form.of(FLOAT, CHANNELS_LAST), new Case(2, 1, 48, 1, Axis.of(700, 17, 1, 8)));
            check(cpu, Form.of(FLOAT, CHANNELS_FIRST), new Case(1, 2, 1, 2, Axis.of(600, 4, 2, 5)));
            check(cpu, Form.of(HALF, CHANNELS_LAST), randomCase(2, 264, 1, 1));
            for (int round = 0; round < 5; round++) {
                check(cpu, Form.of(FLOAT, CHANNELS_LAST), randomCase(1, random.nextInt(1, 3), 12, 52));
            }
        }
    }

    @OnEveryDevice
    void randomFormsAndShapes(Device gpu) {
        assumeTrue(Breadth.isFull(gpu));
        for (int round = 0; round < GPU_ROUNDS; round++) {
            Format inputs = pick(HALF, HALF, BFLOAT16, FLOAT, DOUBLE);
            Format results = inputs == DOUBLE ? DOUBLE : pick(inputs, FLOAT);
            Storage images = pick(CHANNELS_LAST, CHANNELS_LAST, CHANNELS_FIRST, SCATTERED);
            Form form = new Form(inputs, results, images, pick(images, CHANNELS_FIRST));
            int channels = pick(1, 3, 8, 20, 24, 64);
            check(gpu, form, randomCase(random.nextInt(1, 4), pick(1, 1, 3), channels, pick(1, 4, 17, 40, 72)));
        }
    }

    @OnEveryDevice
    void theLayersOfAResidualNetwork(Device gpu) {
        assumeTrue(Breadth.isFull(gpu));
        for (int[] layer : new int[][] {{3, 7, 2, 30}, {64, 3, 1, 9}, {32, 3, 2, 14}, {64, 1, 1, 14}, {64, 1, 2, 14}}) {
            Axis axis = Axis.of(layer[3], layer[1], layer[2], layer[1] / 2);
            check(gpu, Form.of(HALF, CHANNELS_LAST), new Case(3, 1, layer[0], 64, axis, axis));
        }
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @OnEveryDevice
    void emptyTensorsGiveZerosOrNothing(Device gpu) {
        assumeTrue(Breadth.isFull(gpu) || gpu.info().runsInJvm());
        Form form = Form.of(FLOAT, CHANNELS_FIRST);
        check(gpu, form, new Case(0, 1, 1, 1, Axis.of(5, 3, 1, 1)));
        check(gpu, form, new Case(2, 1, 0, 1, Axis.of(5, 3, 1, 1)));
        check(gpu, form, new Case(2, 1, 1, 0, Axis.of(5, 3, 1, 1)));
        check(gpu, form, new Case(2, 1, 1, 1, Axis.of(0, 3, 1, 2)));
        check(gpu, form, new Case(2, 1, 1, 1, Axis.of(2, 3, 1, 0)));
        check(gpu, form, new Case(1, 1, 1, 1, Axis.of(1, 1, 1, 0)));
    }

    @OnEveryDevice
    void anEpilogueGetsEachElementOnceInAGraph(Device gpu) {
        Axis axis = Axis.of(6, 3, 1, 1);
        for (Case layer : Trials.some(gpu, new Case(3, 2, 8, 24, axis, axis), new Case(3, 5, 1, 1, axis, axis))) {
            Sample in = CHANNELS_LAST.sample(gpu, random, HALF, layer.inShape());
            Sample weights = CHANNELS_LAST.sample(gpu, random, HALF, layer.weightsShape());
            Sample out = CHANNELS_LAST.sample(gpu, random, FLOAT, layer.outShape());
            Sums sums = new Sums(layer.outShape());
            layer.forEachTerm((x, w, y) -> sums.add(y, 2 * in.at(x) * weights.at(w)));
            Sample.forEachPosition(
                    layer.outShape(), y -> sums.add(y, out.at(y) + 2 * (y[0] - 3 * y[1] + 0.25 * (6 * y[2] + y[3]))));
            Tensor<?> old = out.tensor.reshape(3, -1, 36);
            try (Graph graph = gpu.capture(() -> Convolution.apply(
                    gpu,
                    in.tensor,
                    weights.tensor,
                    out.tensor,
                    layer.options(),
                    (sum, image, channel, position) ->
                            sum + old.getFloat(image, channel, position) + (image - 3 * channel + 0.25f * position)))) {
                graph.replay();
                graph.replay();
            }
            sums.assertIn(out);
        }
    }

    @Test
    void epiloguesTakeDoublesAndKeepTheirChecks() {
        try (Device cpu = Sugarcube.open("cpu")) {
            Tensor<DoubleArray> in = Tensor.of(cpu.doubles(new double[] {1, 2, 4}), Layout.of(1, 1, 3));
            Tensor<DoubleArray> weights = Tensor.of(cpu.doubles(new double[] {1, 1e-10}), Layout.of(1, 1, 2));
            Tensor<DoubleArray> out = Tensor.of(cpu.doubles(2), Layout.of(1, 1, 2));
            Function<DoubleArray, double[]> biased = bias -> {
                Convolution.applyDoubles(
                        cpu, in, weights, out, Convolution.options(), (sum, _, _, at) -> sum + bias.get(at));
                return out.array().toArray();
            };
            assertThat(biased.apply(cpu.doubles(new double[] {0, -2}))).containsExactly(1 + 2e-10, 2 + 4e-10 - 2);
            assertThatThrownBy(() -> biased.apply(cpu.doubles(1))).isInstanceOf(KernelFaultException.class);
        }
    }

    @Test
    void anEpilogueReadsItsOwnElementOfACroppedOutput() {
        try (Device cpu = Sugarcube.open("cpu")) {
            Tensor<FloatArray> whole =
                    Tensor.of(cpu.floats(new float[] {1, 2, 3, 4, 5, 6, 7, 8}), Layout.of(1, 1, 2, 4));
            Tensor<FloatArray> out = whole.slice(3, 0, 3);
            Tensor<FloatArray> in = floats(cpu, 1, 1, 2, 3);
            Tensor<FloatArray> weights = floats(cpu, 1, 1, 1, 1);
            Options plain = Convolution.options();
            Convolution.apply(cpu, in, weights, out, plain, (_, n, c, at) -> -out.getFloat(n, c, at / 3, at % 3));
            assertThat(whole.array().toArray()).containsExactly(-1, -2, -3, 4, -5, -6, -7, 8);
            assertRefused(
                    () -> Convolution.apply(
                            cpu, in, weights, out, plain, (_, n, c, at) -> out.getFloat(n, c, at / 4, at % 4)),
                    "may read other elements of out");
        }
    }

    @Test
    void channelsLastMovesTheLastAxis() {
        try (Device cpu = Sugarcube.open("cpu")) {
            assertThat(Convolution.channelsLast(floats(cpu, 2, 3, 4, 5)).layout())
                    .isEqualTo(Layout.of(2, 5, 3, 4).withStrides(60, 1, 20, 5));
        }
    }

    private static Tensor<FloatArray> floats(Device gpu, int... shape) {
        return Tensor.of(gpu.floats(Arrays.stream(shape).reduce(1, Math::multiplyExact)), Layout.of(shape));
    }

    @Test
    void argumentsThatDoNotFitAreNamed() {
        try (Device cpu = Sugarcube.open("cpu")) {
            Options plain = Convolution.options();
            Tensor<FloatArray> in = floats(cpu, 2, 4, 5, 5);
            Tensor<FloatArray> weights = floats(cpu, 6, 4, 3, 3);
            Tensor<FloatArray> out = floats(cpu, 2, 6, 3, 3);
            assertThatThrownBy(() -> Convolution.apply(cpu, in, weights, out, plain.withPadding(1)))
                    .hasMessage("""
                            Convolution.apply: out has shape [2, 6, 3, 3], but in has shape [2, 4, 5, 5] and weights has \
                            shape [6, 4, 3, 3], with stride [1], padding [1], dilation [1].
                            Fix: give out the shape [2, 6, 5, 5].""");
            assertRefused(() -> plain.withStride(1, 0), "the stride is [1, 0]");
            assertRefused(() -> plain.withPadding(-1), "the padding is [-1]");
            assertRefused(plain::withDilation, "the dilation is []");
            assertRefused(() -> plain.withGroups(0), "there are 0 groups");
            assertRefused(
                    () -> Convolution.apply(cpu, in, weights, out, plain.withStride(1, 1, 1)), "have 2 spatial axes");
            assertRefused(
                    () -> Convolution.apply(cpu, in, weights, out, plain.withPadding(Integer.MAX_VALUE)),
                    "an axis of 4294967299 elements");
            assertRefused(
                    () -> Convolution.apply(cpu, in, weights, out, plain.withGroups(2)),
                    "4 channels meet 2 groups of 4");
            assertRefused(
                    () -> Convolution.apply(cpu, in, floats(cpu, 6, 1, 3, 3), out, plain.withGroups(4)),
                    "but there are 4 groups");
            assertRefused(() -> Convolution.apply(cpu, in.at(0, 0), weights, out, plain), "in has shape [5, 5]");
            assertRefused(() -> Convolution.apply(cpu, in, weights.at(0), out, plain), "weights has shape [4, 3, 3]");
            assertRefused(() -> Convolution.apply(cpu, in, weights.slice(2, 0, 0), out, plain), "the window is empty");
            assertRefused(
                    () -> Convolution.apply(cpu, Tensor.of(cpu.ints(200), in.layout()), weights, out, plain),
                    "in is IntArray");
            Tensor<DoubleArray> doubles = Tensor.of(cpu.doubles(108), out.layout());
            assertRefused(() -> Convolution.apply(cpu, in, weights, doubles, plain), "out is DoubleArray");
            assertRefused(
                    () -> Convolution.apply(cpu, in, weights, Tensor.of(in.array(), out.layout()), plain),
                    "out overlaps in");
            assertRefused(
                    () -> Convolution.inputGradient(cpu, out, weights, floats(cpu, 2, 4, 6, 5), plain),
                    "outGradient has shape [2, 6, 3, 3], but inGradient has shape [2, 4, 6, 5]");
            assertRefused(
                    () -> Convolution.weightsGradient(
                            cpu, in, out, weights.at(0).broadcastTo(6, 4, 3, 3), plain),
                    "weightsGradient has");
            assertRefused(
                    () -> Convolution.apply(
                            cpu,
                            in,
                            weights,
                            out,
                            plain,
                            (sum, _, _, at) -> sum + out.array().get(at)),
                    "may read other elements of out");
            assertRefused(
                    () -> Convolution.apply(cpu, in, weights, out, plain, (sum, _, _, at) -> {
                        in.array().set(at, sum);
                        return sum;
                    }),
                    "the epilogue may write in");
        }
    }
}
