package dev.sugarcube.kernels.sparse;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.types.ElementType;

/** A dense matrix, or a vector as one column. */
record Dense(DeviceArray array, int offset, int rowStride, int columnStride, int columns) {
    static Dense of(Tensor<?> tensor) {
        Layout layout = tensor.layout();
        return layout.rank() == 1
                ? new Dense(tensor.array(), layout.offset(), layout.stride(0), 1, 1)
                : new Dense(tensor.array(), layout.offset(), layout.stride(0), layout.stride(1), layout.size(1));
    }

    int index(int row, int column) {
        return offset + row * rowStride + column * columnStride;
    }

    <T extends Number> T get(ElementType<T> type, int row, int column) {
        return type.load(array, index(row, column));
    }

    void set(int row, int column, Number value) {
        ElementType.store(array, index(row, column), value);
    }
}
