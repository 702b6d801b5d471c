package dev.sugarcube.kernels.attention.cpu;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/** A row of one head's matrix, read as floats. */
public record CpuRow(DeviceArray array, int start, int stride, int length) {
    /** Of a matrix with a row for each query. */
    static CpuRow ofQuery(Sight sight, Matrix matrix, int query) {
        return at(matrix, sight.queryStart(matrix, query));
    }

    /** Those of the keys or the values. */
    static IntFunction<CpuRow> ofKeys(Sight sight, Matrix matrix) {
        IntUnaryOperator starts = sight.rowStarts(matrix);
        return key -> at(matrix, starts.applyAsInt(key));
    }

    public static CpuRow at(Matrix matrix, int start) {
        return new CpuRow(matrix.array(), start, matrix.columnStride(), matrix.columns());
    }

    /** With a stride that the compiler knows, if it is 1. */
    CpuRow dense(boolean isDense) {
        return isDense ? new CpuRow(array, start, 1, length) : this;
    }

    public float get(int index) {
        return ElementType.floats().load(array, start + index * stride);
    }

    /** Zero past the end. */
    float orZero(int index) {
        return index < length ? get(index) : 0;
    }
}
