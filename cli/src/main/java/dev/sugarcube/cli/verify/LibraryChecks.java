package dev.sugarcube.cli.verify;

import static dev.sugarcube.testing.PlainJava.assertSame;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.Filter;
import dev.sugarcube.kernels.Histogram;
import dev.sugarcube.kernels.Philox;
import dev.sugarcube.kernels.Reduce;
import dev.sugarcube.kernels.Scan;
import dev.sugarcube.kernels.Sort;
import dev.sugarcube.kernels.Transpose;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The ready kernels whose results are exact, at a size that takes many groups. The device's end frees the arrays. */
final class LibraryChecks extends Area {
    static final String NAME = "ready kernels";
    private static final int ROWS = 601;
    private static final int COLUMNS = 499;
    private static final int LENGTH = ROWS * COLUMNS;

    private final int[] values = randomInts(LENGTH, 1000);

    LibraryChecks(Device device) {
        super(device, NAME);
        add("Reduce", this::reduce);
        add("Scan", this::scan);
        add("Filter", this::filter);
        add("Histogram", this::histogram);
        add("Sort", this::sort);
        add("Transpose", this::transpose);
        add("Philox", this::philox);
    }

    private void reduce() {
        IntArray in = device.ints(values);
        IntArray out = device.ints(2);
        Reduce.sum(device, in, out.slice(0, 1));
        Reduce.argMax(device, in, out.slice(1, 1));
        int first = IntStream.range(0, LENGTH).reduce(0, (best, i) -> values[i] > values[best] ? i : best);
        assertSame(
                "The sum and the place of the maximum",
                new int[] {Arrays.stream(values).sum(), first},
                out.toArray());
    }

    private void scan() {
        IntArray out = device.ints(LENGTH);
        Scan.inclusiveSum(device, device.ints(values), out);
        int[] expected = values.clone();
        Arrays.parallelPrefix(expected, Integer::sum);
        assertSame("The sums", expected, out.toArray());
    }

    private void filter() {
        IntArray in = device.ints(values);
        IntArray out = device.ints(LENGTH);
        IntArray count = device.ints(1);
        Filter.elements(device, in, out, count, i -> in.get(i) % 3 == 0);
        assertSame(
                "What passes",
                Arrays.stream(values).filter(value -> value % 3 == 0).toArray(),
                out.slice(0, count.get(0)).toArray());
    }

    private void histogram() {
        IntArray bins = device.ints(1000);
        Histogram.ofIntegers(device, device.ints(values), bins);
        int[] expected = new int[bins.length()];
        Arrays.stream(values).forEach(value -> expected[value]++);
        assertSame("The bins", expected, bins.toArray());
    }

    private void sort() {
        float[] keys = randomFloats(LENGTH);
        FloatArray sorted = device.floats(LENGTH);
        IntArray indices = device.ints(LENGTH);
        Sort.withIndices(device, device.floats(keys), sorted, indices);
        int[] expected = IntStream.range(0, LENGTH)
                .boxed()
                .sorted((left, right) -> Float.compare(keys[left], keys[right]))
                .mapToInt(index -> index)
                .toArray();
        assertSame("The indices", expected, indices.toArray());
        Arrays.sort(keys);
        assertSame("The keys", keys, sorted.toArray());
    }

    private void transpose() {
        IntArray out = device.ints(LENGTH);
        Transpose.copy(
                device,
                Tensor.of(device.ints(values), Layout.of(ROWS, COLUMNS)),
                Tensor.of(out, Layout.of(COLUMNS, ROWS)));
        int[] expected = new int[LENGTH];
        Arrays.setAll(expected, i -> values[i % ROWS * COLUMNS + i / ROWS]);
        assertSame("The transpose", expected, out.toArray());
    }

    private void philox() {
        IntArray out = device.ints(10_001);
        Philox.fillBits(device, out, -42, 7);
        int[] expected = new int[out.length()];
        Arrays.setAll(expected, i -> Philox.bits(-42, 7, i / 4).get(i % 4));
        assertSame("The bits", expected, out.toArray());
    }
}
