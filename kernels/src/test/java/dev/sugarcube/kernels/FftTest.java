package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.FftCase.Call;
import dev.sugarcube.kernels.FftCase.Lambdas;
import dev.sugarcube.kernels.FftCase.Memory;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.CpuAsGpu;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Holds the transforms to their definition. Each length is a kernel of its own, so a plain run tries few. */
@SoftwareGpus({})
@AlsoOn(CpuAsGpu.ID)
class FftTest {
    private final SplittableRandom random = Trials.random();

    @OnEveryDevice
    void randomCallsGiveNumPysResults(Device gpu) {
        for (int round = 0; round < Integer.getInteger("sugarcube.test.ffts", Breadth.isFull(gpu) ? 24 : 4); round++) {
            randomCase(List.of(Call.values()).get(round % 4), Breadth.isFull(gpu) ? 4 : 2)
                    .check(gpu, random, FftCase::dft);
        }
    }

    private FftCase randomCase(Call call, int maxRank) {
        int rank = random.nextInt(1, maxRank + 1);
        int longest = new int[] {2500, 130, 24, 10}[rank - 1];
        int[] shape = IntStream.range(0, rank).map(_ -> randomLength(longest)).toArray();
        List<Integer> all = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
        Collections.shuffle(all, random);
        int[] axes =
                all.stream().limit(random.nextInt(1, 4)).mapToInt(axis -> axis).toArray();
        FftCase drawn = new FftCase(call, pick(Kind.FLOAT, Kind.DOUBLE), shape, axes)
                .with(pick(Fft.Scaling.values()), pick(Memory.values()), pick(Lambdas.values()));
        return random.nextInt(4) > 0
                ? drawn
                : drawn.lengths(
                        IntStream.of(axes).map(_ -> randomLength(longest)).toArray());
    }

    /** Half have only the factors 2, 3 and 5. */
    private int randomLength(int longest) {
        int length = random.nextInt(1, longest + 1);
        boolean isSmooth = random.nextBoolean();
        while (isSmooth && 2048L * 2187 * 625 % length != 0) {
            length--;
        }
        return length;
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @OnEveryDevice
    void takesNoPointsAndOne(Device gpu) {
        for (Call call : Call.values()) {
            for (int[] shape : new int[][] {{0, 4}, {3, 0}, {3, 1}}) {
                new FftCase(call, Kind.FLOAT, shape, 1).check(gpu, random, FftCase::dft);
            }
        }
        new FftCase(Call.FORWARD, Kind.FLOAT, new int[] {3, 0}, 1).lengths(5).check(gpu, random, FftCase::dft);
    }

    @OnEveryDevice
    void aStoreOfZerosKnowsItsBatchAndPosition(Device gpu) {
        try (FloatArray none = gpu.floats(0);
                FloatArray y = gpu.floats(6)) {
            Fft.forward(
                    gpu,
                    Tensor.of(none, Layout.of(0, 3, 2)),
                    Tensor.of(y, Layout.of(2, 3)),
                    Fft.along(0).lengths(2).onStoreReal((z, batch, k) -> z.re() + 10 * k + batch));
            assertThat(y.toArray()).containsExactly(0, 1, 2, 10, 11, 12);
        }
    }

    /** The lambda scales one line by each line's number, so that a line in the wrong turn shows. */
    @OnEveryDevice
    void aLargeBatchGoesInTurns(Device gpu) {
        assumeTrue(Breadth.isFull(gpu), "it takes 67 MB");
        int lines = 8200;
        int n = 1031;
        double[] line = Kind.FLOAT.random(random, 2 * n, 1);
        try (DeviceArray x = Kind.FLOAT.upload(gpu, line);
                FloatArray y = gpu.floats(2L * lines * n)) {
            Layout all = Layout.of(lines, n, 2);
            Fft.forward(
                    gpu,
                    Tensor.of(x, all.withStrides(0, 2, 1)),
                    Tensor.of(y, all),
                    Fft.along(1).onLoad((z, number, _) -> z.times(number)));

            FftCase.dft(line);
            for (int number : new int[] {1, lines / 2 - 1, lines / 2, lines - 1}) {
                double[] expected =
                        Arrays.stream(line).map(part -> part * number).toArray();
                Trials.assertClose(
                        "line " + number,
                        Kind.FLOAT.read(y.slice(2L * number * n, 2L * n)),
                        expected,
                        _ -> 1e-4 * number);
            }
        }
    }

    /** A prime length has tables, which each replay must find, and which nothing keeps afterwards. */
    @OnEveryDevice
    void aGraphRepeatsACallAndNoCallKeepsMemory(Device gpu) {
        int n = 37;
        try (DeviceStream stream = gpu.newStream();
                FloatArray x = gpu.floats(2L * n);
                FloatArray y = gpu.floats(2L * n)) {
            Tensor<FloatArray> in = Tensor.of(x, Layout.of(n, 2));
            Tensor<FloatArray> out = Tensor.of(y, Layout.of(n, 2));
            gpu.sync();
            long used = gpu.memory().usedBytes();
            Fft.forward(gpu.dryRun(), in, out);
            try (Graph graph = stream.capture(() -> Fft.forward(stream, in, out))) {
                for (int replay = 0; replay < 2; replay++) {
                    double[] line = Kind.FLOAT.random(random, 2 * n, 1);
                    try (var values = Kind.FLOAT.upload(gpu, line)) {
                        x.copyFrom(values);
                    }
                    graph.replay();
                    FftCase.dft(line);
                    Trials.assertClose("a replay", Kind.FLOAT.read(y), line, _ -> 1e-5);
                    Fft.inverse(gpu, in, out);
                }
            }
            stream.sync();
            gpu.sync();
            assertThat(gpu.memory().usedBytes()).isLessThanOrEqualTo(used);
        }
    }

    @OnEveryDevice
    void aLambdaKeepsItsChecksAndTheNextCallMendsTheOutput(Device gpu) {
        try (FloatArray x = gpu.floats(new float[] {1, 2, 3, 4});
                FloatArray y = gpu.floats(6);
                FloatArray window = gpu.floats(3)) {
            Tensor<FloatArray> in = Tensor.of(x, Layout.of(4));
            Tensor<FloatArray> out = Tensor.of(y, Layout.of(3, 2));

            Fft.forwardReal(gpu, in, out, Fft.along(-1).onLoad((z, _, k) -> z.times(window.get(k))));
            assertThatThrownBy(gpu::sync)
                    .isInstanceOf(KernelFaultException.class)
                    .hasMessageContaining("Index 3 out of bounds for length 3");

            Fft.forwardReal(gpu, in, out);
            assertThat(y.toArray()).containsExactly(new float[] {10, 0, -2, 2, -2, 0}, within(1e-6f));
        }
    }

    @Test
    void runsAsPlainJavaOnDebug() {
        try (Device debug = Sugarcube.open("debug")) {
            new FftCase(Call.FORWARD_REAL, Kind.FLOAT, new int[] {3, 12}, 0, 1)
                    .with(Fft.Scaling.ORTHO, Memory.SCATTERED, Lambdas.COMPLEX)
                    .check(debug, random, FftCase::dft);
        }
    }

    @Test
    void namesWhatDoesNotFit() {
        try (Device gpu = Sugarcube.open("cpu");
                FloatArray x = gpu.floats(24);
                FloatArray y = gpu.floats(24);
                DoubleArray wide = gpu.doubles(24);
                IntArray ints = gpu.ints(24)) {
            Layout points = Layout.of(3, 4, 2);
            Tensor<FloatArray> in = Tensor.of(x, points);
            Tensor<FloatArray> out = Tensor.of(y, points);
            Tensor<FloatArray> reals = Tensor.of(y, Layout.of(3, 4));
            Fft.Options last = Fft.along(-1);
            Trials.assertRefused(
                    () -> Fft.forward(gpu, reals, in),
                    "Fft.forward: in has shape [3, 4], which is not that of complex");
            Trials.assertRefused(() -> Fft.inverse(gpu, in, reals), "give out the shape [3, 4, 2]");
            Trials.assertRefused(() -> Fft.forwardReal(gpu, reals, in), "give out the shape [3, 3, 2]");
            Trials.assertRefused(() -> Fft.inverseReal(gpu, in, reals), "give out the shape [3, 6]");
            Trials.assertRefused(() -> Fft.forward(gpu, in, Tensor.of(wide, points)), "give them one type");
            Trials.assertRefused(() -> Fft.forward(gpu, Tensor.of(ints, points), out), "pass floats or doubles");
            Trials.assertRefused(() -> Fft.forward(gpu, in, out, Fft.along(2)), "no axis 2");
            Trials.assertRefused(() -> Fft.forward(gpu, in, out, Fft.along(1, -1)), "name one twice");
            Trials.assertRefused(() -> Fft.forward(gpu, in, out, Fft.along()), "no axes");
            Trials.assertRefused(() -> Fft.forward(gpu, in, out, last.lengths(3, 4)), "one length");
            Trials.assertRefused(
                    () -> Fft.forward(gpu, in, Tensor.of(y, points.withStrides(0, 2, 1))), "its axes overlap");
            Trials.assertRefused(() -> Fft.forward(gpu, in, out, last.onLoadDoubles((z, _, _) -> z)), "takes doubles");
            Trials.assertRefused(
                    () -> Fft.forward(gpu, in, out, last.onStore((z, _, k) -> z.times(y.get(k)))), "may read out");
            Trials.assertRefused(
                    () -> Fft.forward(gpu, in, out, last.onLoad((z, _, k) -> {
                        ints.set(k, 1);
                        return z;
                    })),
                    "writes an array");
        }
    }
}
