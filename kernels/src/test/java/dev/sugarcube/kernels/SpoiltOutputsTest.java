package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Layout;
import dev.sugarcube.LongArray;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.CpuAsGpu;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A call makes the elements that it writes readable after a fault, and no others. */
@SoftwareGpus({})
@AlsoOn(CpuAsGpu.ID)
class SpoiltOutputsTest {
    /** A call on an input and an output of these shapes. */
    private record Call(String name, Layout in, Layout out, BiConsumer<Tensor<FloatArray>, Tensor<FloatArray>> run) {}

    private static void spoil(Device gpu, FloatArray array) {
        gpu.forEach(array.length(), i -> array.set(i - 1, 1));
    }

    private static void spoil(Device gpu, IntArray array) {
        gpu.forEach(array.length(), i -> array.set(i - 1, 1));
    }

    /** In a graph, no fault is known when the work is queued. */
    private static void replayWithFault(Device gpu, Runnable work) {
        try (Graph graph = gpu.capture(work)) {
            graph.replay();
            graph.replay();
            assertThatThrownBy(gpu::sync).isInstanceOf(KernelFaultException.class);
        }
    }

    private static int[] readable(FloatArray array) {
        return IntStream.range(0, array.length())
                .filter(i -> {
                    try {
                        return array.slice(i, 1).toArray().length == 1;
                    } catch (KernelFaultException _) {
                        return false;
                    }
                })
                .toArray();
    }

    private static List<Call> callsOnTensors(Device gpu) {
        IntParam length = new IntParam(3);
        return List.of(
                new Call("sums", Layout.of(3, 4, 5), Layout.of(3, 5), (in, out) -> Reduce.sum(gpu, in, out, 1)),
                new Call("long sums", Layout.of(2, 40_000), Layout.of(2), (in, out) -> Reduce.sum(gpu, in, out, 1)),
                new Call("transpose", Layout.of(3, 5), Layout.of(5, 3), (in, out) -> Transpose.copy(gpu, in, out)),
                new Call("softmax", Layout.of(3, 5), Layout.of(3, 5), (in, out) -> Softmax.along(gpu, in, out, 1)),
                new Call("norm", Layout.of(3, 5), Layout.of(3, 5), (in, out) -> Norm.rms(gpu, in, null, out, 1)),
                new Call(
                        "sort",
                        Layout.of(2, 600),
                        Layout.of(2, 600),
                        (in, out) -> Sort.keys(gpu, in, out, 1, SortOrder.DESCENDING)),
                new Call(
                        "product",
                        Layout.of(5, 9000),
                        Layout.of(5, 5),
                        (in, out) -> Matrices.multiply(gpu, in, in.transposed(0, 1), out)),
                new Call(
                        "attention",
                        Layout.of(4, 8),
                        Layout.of(2, 8),
                        (in, out) -> Attention.cached(gpu, in.slice(0, 0, 2), in, in, length, out)));
    }

    @OnEveryDevice
    void gapsStaySpoiltAlsoInTheArrayOfTheInput(Device gpu) {
        for (Call call : callsOnTensors(gpu)) {
            Layout dense = call.in();
            Layout scattered = Trials.scattered(
                    Trials.random(),
                    IntStream.range(0, call.out().rank()).map(call.out()::size).toArray());
            int start = dense.requiredLength();
            FloatArray both = gpu.floats(start + scattered.requiredLength() + 2);
            FloatArray spoilt = both.slice(start, both.length() - start);

            replayWithFault(gpu, () -> {
                spoil(gpu, spoilt);
                call.run()
                        .accept(
                                Tensor.of(both, dense),
                                Tensor.of(both, scattered.withOffset(start + scattered.offset())));
            });

            assertThat(readable(spoilt))
                    .as(call.name())
                    .isEqualTo(Arrays.stream(Trials.indices(scattered)).sorted().toArray());
        }
    }

    @OnEveryDevice
    void scansSortsAndFillsClearTheirOutputs(Device gpu) {
        int n = 9001;
        FloatArray x = gpu.floats(n);
        x.fill(1);
        FloatArray sums = gpu.floats(n);
        FloatArray sorted = gpu.floats(n);
        FloatArray noise = gpu.floats(n);
        IntArray indices = gpu.ints(n);
        IntArray bins = gpu.ints(2);
        LongArray wide = gpu.longs(n);

        replayWithFault(gpu, () -> {
            List.of(sums, sorted, noise).forEach(array -> spoil(gpu, array));
            List.of(indices, bins).forEach(array -> spoil(gpu, array));
            Scan.inclusiveSum(gpu, x, sums);
            Sort.withIndices(gpu, sums, sorted, indices);
            spoil(gpu, wide.asInts());
            Sort.withIndices(gpu, sums, sorted, wide);
            Histogram.ofIntegers(gpu, indices, bins);
            Philox.fillUniform(gpu, noise, 1, 0);
        });

        assertThat(sorted.toArray()).isEqualTo(sums.toArray()).endsWith(n);
        assertThat(indices.toArray()).isEqualTo(IntStream.range(0, n).toArray());
        assertThat(wide.toArray()).isEqualTo(LongStream.range(0, n).toArray());
        assertThat(bins.toArray()).containsExactly(1, 1);
        assertThat(noise.toArray()).startsWith(Philox.uniform(1, 0, 0).get(0));
    }

    @OnEveryDevice
    void aFilterClearsItsCountAndWhatItKeeps(Device gpu) {
        FloatArray x = gpu.floats(new float[] {1, -1, 2, -1, 3, -1});
        FloatArray out = gpu.floats(6);
        IntArray count = gpu.ints(1);
        Runnable work = () -> {
            spoil(gpu, out);
            spoil(gpu, count);
            Filter.elements(gpu, x, out, count, i -> x.get(i) > 0);
        };

        replayWithFault(gpu, work);
        assertThat(readable(out)).containsExactly(0, 1, 2);
        assertThat(count.get(0)).isEqualTo(3);

        x.fill(-1);
        work.run();
        x.fill(1);
        assertThatThrownBy(gpu::sync).isInstanceOf(KernelFaultException.class);
        assertThat(readable(out)).isEmpty();
        assertThat(count.get(0)).isZero();
    }

    @OnEveryDevice
    void whatIsComputedFromSpoiltDataStaysSpoilt(Device gpu) {
        List<BiConsumer<FloatArray, Tensor<FloatArray>>> inPlace = List.of(
                (array, _) -> Scan.inclusiveSum(gpu, array, array),
                (array, _) -> Sort.keys(gpu, array, array),
                (_, matrix) -> Softmax.along(gpu, matrix, matrix, 1),
                (array, matrix) -> {
                    Tensor<FloatArray> zeros = Tensor.of(gpu.floats(9), matrix.layout());
                    Matrices.multiply(
                            gpu, zeros, zeros, matrix, (sum, _, row, column) -> sum + array.get(3 * row + column));
                });
        for (BiConsumer<FloatArray, Tensor<FloatArray>> call : inPlace) {
            FloatArray array = gpu.floats(9);
            spoil(gpu, array.slice(8, 1));
            call.accept(array, Tensor.of(array, Layout.of(3, 3)));

            assertThatThrownBy(gpu::sync).isInstanceOf(KernelFaultException.class);
            assertThat(readable(array)).isEmpty();
        }
    }
}
