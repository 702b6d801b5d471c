package dev.sugarcube.kernels;

import static dev.sugarcube.kernels.Trials.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The checks of a call's lambdas, which are the same on every device. */
@SoftwareGpus({})
class LambdasTest {
    private static final String READS_OTHERS = "may read other elements of out than the one that it replaces";

    @AutoClose
    private final Device cpu = Sugarcube.open("cpu");

    private record Holder(IntArray array) {}

    @OnEveryDevice
    void readsOfAnOutputAreRefusedBeforeAnythingIsQueued(Device gpu) {
        IntArray all = gpu.ints(new int[] {1, 1, 1, 1, 1, 1, 1, 1, 1});
        IntArray out = all.slice(4, 4);
        IntArray count = all.slice(8, 1);
        Holder alias = new Holder(all.slice(2, 7));

        assertRefused(() -> Histogram.of(gpu, 4, out, i -> out.get(i)), "Histogram.of: binOf may read bins");
        assertRefused(() -> Histogram.of(gpu, 5, out, i -> all.get(i)), "binOf may read bins");
        assertRefused(
                () -> Filter.indices(gpu, 4, out, count, i -> alias.array().get(i) > 0), "test may read out");
        assertRefused(() -> Filter.indices(gpu, 4, out, count, i -> i < all.get(8)), "test may read count");
        assertRefused(() -> Reduce.fold(gpu, 4, count, 0, i -> all.get(all.get(i)), Integer::sum), "may read out");
        assertRefused(
                () -> Reduce.fold(gpu, 4, count, 0, i -> i, (a, b) -> a + b * count.get(0)), "combiner may read out");
        assertRefused(
                () -> Scan.inclusive(gpu, out, out, 0, (a, b) -> a < b ? out.get(0) : a), "combiner may read out");

        assertThat(all.toArray()).containsOnly(1);
    }

    @Test
    void otherPartsOfAnOutputsArrayMayBeRead() {
        IntArray all = cpu.ints(new int[] {1, 3, 1, 1, 9, 9, 9, 9});

        Histogram.of(cpu, 4, all.slice(4, 4), i -> all.get(i));
        Reduce.fold(cpu, 4, all.slice(0, 1), 0, i -> all.get(7 - i) * 10, Integer::sum);

        assertThat(all.toArray()).containsExactly(40, 3, 1, 1, 0, 3, 0, 1);
    }

    @Test
    void writesAreRefused() {
        IntArray out = cpu.ints(4);
        IntArray other = cpu.ints(4);
        int[] plain = new int[4];

        assertRefused(() -> Histogram.of(cpu, 4, out, i -> Atomics.add(out, 0, 1)), "binOf may write bins");
        assertRefused(() -> Histogram.of(cpu, 4, out, i -> Atomics.add(other, 0, 1)), "binOf writes an array");
        assertRefused(() -> Filter.indices(cpu, 4, out, cpu.ints(1), i -> plain[i]++ > 0), "test writes an array");
        assertRefused(
                () -> Scan.exclusive(cpu, other, out, 0, (a, b) -> {
                    other.set(0, a);
                    return a + b;
                }),
                "the combiner writes an array");
    }

    @Test
    void combinersThatBreakTheirLawsAreRefused() {
        FloatArray x = cpu.floats(new float[] {1, 2, 3});
        FloatArray out = cpu.floats(3);
        FloatArray total = cpu.floats(1);

        assertRefused(() -> Reduce.fold(cpu, 3, total, 1f, x::get, Float::sum), "1.0 is no identity");
        assertRefused(() -> Reduce.fold(cpu, 3, cpu.longs(1), 5L, i -> (long) i, Long::sum), "5 is no identity");
        assertRefused(() -> Scan.inclusive(cpu, x, out, 0f, (_, b) -> b), "0.0 is no identity");
        assertRefused(() -> Scan.inclusive(cpu, x, out, 0f, (a, b) -> a + b * b), "not associative");
        assertRefused(() -> Reduce.fold(cpu, 3, total, 0f, x::get, (a, b) -> b == 0 ? a : b), "not commutative");

        Scan.inclusive(cpu, x, out, 0f, (a, b) -> b == 0 ? a : b);
        Reduce.fold(cpu, 3, total, 2.5f, x::get, Math::min);
        assertThat(out.toArray()).containsExactly(1, 2, 3);
        assertThat(total.get(0)).isEqualTo(1);
    }

    private Tensor<FloatArray> ones(int... shape) {
        Layout layout = Layout.of(shape);
        Tensor<FloatArray> tensor = Tensor.of(cpu.floats(layout.elementCount()), layout);
        tensor.array().fill(1);
        return tensor;
    }

    @Test
    void anEpilogueMayNotReadOtherElementsOrWriteTheTensors() {
        Tensor<FloatArray> a = ones(2, 8, 8);
        Tensor<FloatArray> out = ones(2, 8, 8);
        FloatArray old = out.array();
        IntArray places = cpu.ints(8);
        List<Matrices.Epilogue> readers = List.of(
                (sum, _, _, _) -> sum + old.get(0),
                (sum, batch, row, column) -> sum + out.at(batch, column, row).getFloat(),
                (sum, _, row, column) -> sum + old.get(row * 8 + column),
                (sum, batch, row, column) -> sum + old.get(Math.max(batch * 64 + row * 8 + column - 1, 0)),
                (sum, batch, row, column) -> sum + old.get(batch * 64 + row * 8 + column % 4),
                (sum, batch, row, column) -> sum + old.get(out.layout().indexOf(batch, column, row)),
                (sum, batch, row, column) -> {
                    int[] index = {batch * 64 + row * 8 + column};
                    if (sum > 0) {
                        index[0] = 0;
                    }
                    return old.get(index[0]);
                },
                (sum, batch, row, column) -> {
                    int[] index = {batch * 64 + row * 8 + column, 0};
                    index[column & 1] = 0;
                    return old.get(index[0]);
                },
                (sum, batch, row, column) -> {
                    int[] index = {batch * 64 + row * 8 + column};
                    float total = 0;
                    while (total < sum) {
                        total += old.get(index[0]);
                        index[0] = 0;
                    }
                    return total;
                },
                (sum, _, _, column) -> sum + old.get(places.get(column)));
        for (Matrices.Epilogue reader : readers) {
            assertRefused(() -> Matrices.multiply(cpu, a, a, out, reader), READS_OTHERS);
        }
        for (Tensor<FloatArray> target : List.of(out, a)) {
            assertRefused(
                    () -> Matrices.multiply(cpu, a, a, out, (sum, batch, row, column) -> {
                        target.at(batch, row, column).setFloat(sum);
                        return sum;
                    }),
                    "the epilogue may write " + (target == a ? "a" : "out"));
        }
        Tensor<DoubleArray> in = Tensor.of(cpu.doubles(4), Layout.of(2, 2));
        Tensor<DoubleArray> doubles = Tensor.of(cpu.doubles(4), Layout.of(2, 2));
        assertRefused(
                () -> Matrices.multiplyDoubles(
                        cpu,
                        in,
                        in,
                        doubles,
                        (_, _, row, _) -> doubles.at(row, 0).getDouble()),
                READS_OTHERS);
        assertThat(old.toArray()).containsOnly(1);
    }

    @OnEveryDevice
    void lambdasMayUseTheGapsOfAnOutput(Device gpu) {
        FloatArray all = gpu.floats(4 * 7);
        all.fill(2);
        Tensor<FloatArray> whole = Tensor.of(all, Layout.of(4, 7));
        Tensor<FloatArray> gate = whole.slice(1, 0, 2);
        Tensor<FloatArray> out = whole.slice(1, 2, 2);
        Tensor<FloatArray> kept = whole.slice(1, 4, 2);
        Tensor<FloatArray> totals = whole.transposed(0, 1).at(6);
        Tensor<FloatArray> a = Tensor.of(gpu.floats(new float[] {1, 2, 3, 4}), Layout.of(4, 1));
        Tensor<FloatArray> b = Tensor.of(gpu.floats(new float[] {1, 10}), Layout.of(1, 2));

        Matrices.multiply(gpu, a, b, out, (sum, _, row, column) -> {
            kept.at(row, column).setFloat(sum);
            return sum * gate.at(row, column).getFloat();
        });
        Reduce.fold(gpu, whole.slice(1, 0, 6).layout(), totals, 1, 0f, all::get, Float::sum);

        assertRefused(() -> Reduce.fold(gpu, whole.layout(), totals, 1, 0f, all::get, Float::sum), "may read out");
        assertRefused(
                () -> Matrices.multiply(gpu, a, b, out, (_, _, row, column) -> all.get(row * 7 + column + 1)),
                READS_OTHERS);
        assertThat(all.toArray()).startsWith(2, 2, 2, 20, 1, 10, 37).endsWith(2, 2, 8, 80, 4, 40, 136);
    }

    @Test
    void anEpilogueMayReadItsOwnElementInAnyLayout() {
        SplittableRandom random = Trials.random();
        for (int trial = 0; trial < 30; trial++) {
            int[] shape = random.ints(4, 1, 4).toArray();
            int inner = shape[1];
            Layout layout = Trials.scattered(random, shape);
            Tensor<FloatArray> out = Tensor.of(ones(layout.requiredLength()).array(), layout);

            Matrices.multiply(
                    cpu,
                    ones(shape[0], inner, shape[2], 2),
                    ones(2, shape[3]),
                    out,
                    (sum, batch, row, column) -> sum
                            + out.at(batch / inner, batch % inner, row, column).getFloat());

            float[] results = out.array().toArray();
            for (int index : Trials.indices(layout)) {
                assertThat(results[index]).isEqualTo(3);
            }
        }
    }

    @Test
    void anEpilogueMayComputeItsOwnIndexInManyWaysAndUseOtherArrays() {
        Tensor<FloatArray> a = ones(2, 3, 4, 2);
        Tensor<FloatArray> b = ones(2, 8);
        FloatArray all = ones(200).array();
        FloatArray part = all.slice(8, 192);
        FloatArray kept = cpu.floats(192);
        Tensor<FloatArray> out = Tensor.of(part, Layout.of(2, 3, 4, 8));
        int rows = out.layout().size(2);
        boolean inRows = out.layout().stride(3) == 1;
        List<Matrices.Epilogue> epilogues = List.of(
                (sum, batch, row, column) -> sum + part.get((batch * rows + row) * 8 + column),
                (sum, batch, row, column) -> sum + all.get(8 + column + (row << 3) + (int) (32L * batch)),
                (sum, batch, row, column) ->
                        sum + part.get(batch * 32 + (inRows ? row * 8 + column : column * 4 + row)),
                (sum, batch, row, column) ->
                        sum * all.get(column) + part.get(Math.min(batch * 32 + row * 8 + column, 191)),
                (sum, batch, row, column) -> sum + part.get(out.layout().indexOf(batch / 3, batch % 3, row, column)),
                (sum, batch, row, column) -> sum
                        + out.at(Math.floorDiv(batch, 3), Math.floorMod(batch, 3), row, column)
                                .getFloat(),
                (sum, batch, row, column) -> {
                    kept.set(batch * 32 + row * 8 + column, sum);
                    return sum + part.get(batch * 32 + row * 8 + column);
                });

        epilogues.forEach(epilogue -> Matrices.multiply(cpu, a, b, out, epilogue));

        assertThat(part.toArray()).containsOnly(15);
        assertThat(kept.toArray()).containsOnly(2);
    }
}
