package dev.sugarcube.bench.shapes;

import dev.sugarcube.Layout;
import dev.sugarcube.LongArray;
import dev.sugarcube.Tensor;
import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.library.Operand;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.bench.shapes.ShapesBenchmark.Suite;
import dev.sugarcube.kernels.Sort;
import dev.sugarcube.kernels.SortOrder;
import dev.sugarcube.kernels.TopK;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The {@code k} largest floats of each row, with their indices as longs. With a row's length for {@code k}, it is a stable sort. */
record SelectionShape(int rows, int length, int k) implements Shape {
    private static final int CHECKED_ROWS = 8;

    static Stream<Benchmark> benchmarks() {
        Suite topK = suite("top-k", new SelectionShape(64, 150_000, 50), new SelectionShape(2, 300, 5));
        Suite sort = suite("sort-rows", new SelectionShape(4096, 4096, 4096), new SelectionShape(2, 300, 300));
        return Stream.of(
                new ShapesBenchmark(topK, GpuDriver.CUDA, 1.5, 0),
                new ShapesBenchmark(topK, GpuDriver.VULKAN, 1.2, 0),
                new ShapesBenchmark(topK, GpuDriver.WGPU, 0, 0),
                new ShapesBenchmark(sort, GpuDriver.CUDA, 1.0, 0),
                new ShapesBenchmark(sort, GpuDriver.VULKAN, 0.8, 0),
                new ShapesBenchmark(sort, GpuDriver.WGPU, 0, 0));
    }

    private static Suite suite(String name, Shape full, Shape small) {
        return new Suite(name, full::toString, () -> List.of(full), List.of(small));
    }

    @Override
    public String operation() {
        return Shape.operation("selection", rows, length, k);
    }

    @Override
    public void prepare(Trial trial) {
        Operand keys = trial.input(Format.F32, rows, length);
        Operand values = trial.output(Format.F32, rows, k);
        LongArray indices = trial.output(trial.on.device().longs((long) rows * k));
        Tensor<LongArray> positions = Tensor.of(indices, Layout.of(rows, k));
        trial.define(
                k == length
                        ? () -> Sort.withIndices(
                                trial.on, keys.floats(), values.floats(), positions, 1, SortOrder.DESCENDING)
                        : () -> TopK.largest(trial.on, keys.floats(), values.floats(), positions, 1),
                () -> IntStream.range(0, CHECKED_ROWS)
                        .forEach(sample -> check(keys, values, indices, (rows - 1) * sample / (CHECKED_ROWS - 1))));
    }

    private void check(Operand keys, Operand values, LongArray indices, int row) {
        int[] expected = IntStream.range(0, length)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -keys.at(row * length + i)))
                .mapToInt(i -> i)
                .toArray();
        float[] found = values.floats().array().slice((long) row * k, k).toArray();
        long[] positions = indices.slice((long) row * k, k).toArray();
        for (int i = 0; i < k; i++) {
            if (positions[i] != expected[i] || found[i] != keys.at(row * length + expected[i])) {
                throw new IllegalStateException("place %d of row %d has %s from index %d, but plain Java takes index %d"
                        .formatted(i, row, found[i], positions[i], expected[i]));
            }
        }
    }

    @Override
    public String toString() {
        return (k == length ? "sort" : "top-" + k) + " f32 with indices, " + rows + " x " + length;
    }
}
