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
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.Pooling.Window;
import dev.sugarcube.kernels.Sample.Format;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SoftwareGpus("vulkan")
class PoolingTest {
    private final SplittableRandom random = Trials.random();

    private record Axis(int size, int taps, int stride, int padding, int dilation) {
        /** In ceil mode one more window follows if the others leave a rest, unless it would start in the padding. */
        int windows(boolean ceils) {
            int span = (taps - 1) * dilation + 1;
            int count = 0;
            while (count * stride + span <= size + 2 * padding) {
                count++;
            }
            boolean hasRest = (count - 1) * stride + span < size + 2 * padding;
            count += ceils && hasRest ? 1 : 0;
            return ceils && count > 0 && (count - 1) * stride >= size + padding ? count - 1 : count;
        }
    }

    private record Form(Format type, Storage storage, int channels, int rank) {}

    private static int[] each(List<Axis> axes, ToIntFunction<Axis> number) {
        return axes.stream().mapToInt(number).toArray();
    }

    private void check(Device gpu, Form form, List<Axis> axes, boolean ceils, boolean countsPadding) {
        int[] inShape = IntStream.concat(
                        IntStream.of(2, form.channels()), axes.stream().mapToInt(Axis::size))
                .toArray();
        int[] outShape = inShape.clone();
        Arrays.setAll(outShape, i -> i < 2 ? inShape[i] : axes.get(i - 2).windows(ceils));
        Window window = Pooling.window(each(axes, Axis::taps))
                .withStride(each(axes, Axis::stride))
                .withPadding(each(axes, Axis::padding))
                .withDilation(each(axes, Axis::dilation));
        window = ceils ? window.withCeilMode() : window;
        window = countsPadding ? window : window.excludingPadding();
        Sample in = form.storage().sample(gpu, random, form.type(), inShape);
        int oneIn = 10 * Arrays.stream(each(axes, Axis::taps)).reduce(1, Math::multiplyExact);
        in.update((_, value) -> random.nextInt(oneIn) == 0 ? Double.NaN : value - 1);
        Sample max = form.storage().sample(gpu, random, form.type(), outShape);
        Sample average = form.storage().sample(gpu, random, form.type(), outShape);
        assertThat(Pooling.outputShape(in.tensor.layout(), window))
                .as("%s", axes)
                .isEqualTo(outShape);
        Pooling.max(gpu, in.tensor, max.tensor, window);
        Pooling.average(gpu, in.tensor, average.tensor, window);
        max.readBack();
        average.readBack();
        Sample.forEachPosition(outShape, out -> {
            DoubleSummaryStatistics inside = new DoubleSummaryStatistics();
            int[] padded = {0};
            Sample.forEachPosition(each(axes, Axis::taps), tap -> {
                int[] at = out.clone();
                boolean isInside = true;
                boolean isPadded = true;
                for (int i = 0; i < tap.length; i++) {
                    Axis axis = axes.get(i);
                    at[i + 2] = out[i + 2] * axis.stride() + tap[i] * axis.dilation() - axis.padding();
                    isInside &= at[i + 2] >= 0 && at[i + 2] < axis.size();
                    isPadded &= at[i + 2] < axis.size() + axis.padding();
                }
                padded[0] += isPadded ? 1 : 0;
                if (isInside) {
                    inside.accept(in.at(at));
                }
            });
            max.assertNear(inside.getMax(), 0, out);
            double roundoff = (form.type() == DOUBLE ? DOUBLE : FLOAT).roundoff;
            average.assertNear(inside.getSum() / (countsPadding ? padded[0] : inside.getCount()), 32 * roundoff, out);
        });
    }

    private Axis randomAxis(int longest, int dilation) {
        int taps = random.nextInt(1, 5);
        return new Axis(random.nextInt(longest), taps, random.nextInt(1, 4), random.nextInt(taps / 2 + 1), dilation);
    }

    @OnEveryDevice
    void windowsOfRandomShapes(Device gpu) {
        for (Form form : Trials.some(
                gpu,
                new Form(HALF, CHANNELS_LAST, 16, 2),
                new Form(FLOAT, CHANNELS_FIRST, 3, 2),
                new Form(DOUBLE, SCATTERED, 5, 3),
                new Form(BFLOAT16, CHANNELS_LAST, 12, 1))) {
            for (int round = 0; round < 24; round++) {
                int dilation = form.rank() == 2 ? 1 : random.nextInt(2, 4);
                List<Axis> axes = Stream.generate(() -> randomAxis(form.rank() == 3 ? 10 : 24, dilation))
                        .limit(form.rank())
                        .toList();
                check(gpu, form, axes, random.nextBoolean(), random.nextBoolean());
            }
        }
    }

    @OnEveryDevice
    void largeWindowsAreSharedAmongItems(Device gpu) {
        assumeTrue(Breadth.isFull(gpu) || gpu.info().runsInJvm());
        for (Form form : Trials.some(gpu, new Form(FLOAT, CHANNELS_FIRST, 1, 2), new Form(HALF, CHANNELS_LAST, 8, 2))) {
            check(gpu, form, List.of(new Axis(70, 70, 1, 0, 1), new Axis(61, 50, 20, 9, 1)), true, false);
        }
    }

    @Test
    void ceilModeDropsAWindowThatStartsInThePadding() {
        Window window = Pooling.window(2).withPadding(1).withCeilMode();
        assertThat(Pooling.outputShape(Layout.of(1, 1, 5, 6), window)).containsExactly(1, 1, 3, 4);
    }

    @Test
    void argumentsThatDoNotFitAreNamed() {
        try (Device cpu = Sugarcube.open("cpu")) {
            Tensor<FloatArray> in = Tensor.of(cpu.floats(16), Layout.of(1, 1, 4, 4));
            Window two = Pooling.window(2);
            assertRefused(() -> Pooling.window(0), "the size is [0]");
            assertRefused(() -> Pooling.max(cpu, in, in, two), "out has shape [1, 1, 4, 4], but in has shape");
            assertRefused(() -> Pooling.max(cpu, in, in, Pooling.window(1)), "out overlaps in");
            assertRefused(() -> Pooling.max(cpu, in, in, Pooling.window(1, 1, 1)), "the window is [1, 1, 1]");
            assertRefused(() -> Pooling.average(cpu, in, in, two.withPadding(2)), "the padding is [2]");
            assertRefused(() -> Pooling.average(cpu, in.at(0, 0), in, two), "in has shape [4, 4]");
        }
    }
}
