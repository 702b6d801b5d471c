package dev.sugarcube;

import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.TensorProducts;
import dev.sugarcube.routines.tiles.common.Formats;
import dev.sugarcube.routines.tiles.common.SumArrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The product of two matrices, which a group computes straight from device arrays into its shared memory. It exists only
 * inside the kernel.
 *
 * {@snippet :
 * SharedProduct block = SharedProduct.of(item, a.slice(0, top, 64), b.slice(1, left, 512), 64 * 512);
 * float corner = block.getFloat(0, 0);
 * }
 *
 * <p>It is the fastest product on a device that {@linkplain DeviceInfo#runsInJvm runs in the JVM}, where a group of one
 * item is enough. On a GPU it takes plain loops, and an {@link Accumulator} is far faster. The order and the rounding of
 * its sums are not specified.
 */
public final class SharedProduct {
    private static final int MAX_CAPACITY = 1 << 16;

    private final Object sums;
    private final int rows;
    private final int columns;

    private SharedProduct(Object sums, int rows, int columns) {
        this.sums = sums;
        this.rows = rows;
        this.columns = columns;
    }

    /**
     * Multiplies two tensors of rank two: any mix of floats, halves, bfloat16s and fp8, which are summed as floats; bytes
     * alone, which are summed as ints; or doubles alone. All items of the group must call it together, with the same tensors, and the launch must not write those.
     *
     * @param capacity how many sums the shared memory is to hold, up to 65,536
     * @throws IllegalArgumentException if the types or the shapes do not fit, or the product exceeds the capacity
     */
    public static SharedProduct of(Item item, Tensor<?> a, Tensor<?> b, @Comptime int capacity) {
        if (sumsOf(a) == null || sumsOf(a) != sumsOf(b)) {
            throw new IllegalArgumentException(
                    "A SharedProduct takes floats, halves, bfloat16s and fp8, or bytes or doubles alone");
        }
        if (a.layout().rank() != 2 || b.layout().rank() != 2) {
            throw new IllegalArgumentException("A SharedProduct takes two tensors of rank 2");
        }
        if (capacity < 1 || capacity > MAX_CAPACITY) {
            throw new IllegalArgumentException("A SharedProduct's capacity is from 1 to " + MAX_CAPACITY);
        }
        int rows = a.layout().size(0);
        int columns = b.layout().size(1);
        if (a.layout().size(1) != b.layout().size(0)) {
            throw new IllegalArgumentException("Rows of " + a.layout().size(1) + " meet columns of "
                    + b.layout().size(0));
        }
        if (rows > capacity / Math.max(columns, 1)) {
            throw new IllegalArgumentException("A product of " + rows + " x " + columns + " exceeds the capacity");
        }
        return new SharedProduct(TensorProducts.multiply(item, a, b, capacity), rows, columns);
    }

    private static @Nullable MatrixFormat sumsOf(Tensor<?> factor) {
        MatrixFormat format = Formats.of(factor.array());
        return format == null || format == MatrixFormat.INT ? null : format.sums();
    }

    /** An element, converted as by a cast. */
    public float getFloat(int row, int column) {
        return SumArrays.get(sums, indexOf(row, column)).floatValue();
    }

    /** An element, exactly. */
    public double getDouble(int row, int column) {
        return SumArrays.get(sums, indexOf(row, column)).doubleValue();
    }

    /** An element, converted as by a cast. A product of bytes is exact, and wraps around like any sum of ints. */
    public int getInt(int row, int column) {
        return SumArrays.get(sums, indexOf(row, column)).intValue();
    }

    private int indexOf(int row, int column) {
        return Objects.checkIndex(row, rows) * columns + Objects.checkIndex(column, columns);
    }
}
