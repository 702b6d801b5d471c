package dev.sugarcube.kernels.product;

import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.SumType;

/** The small matrix of sums that one item keeps in registers. */
public final class Block<T extends Number> {
    /** A row is an array of its own, since a long array would be zeroed by a loop and so leave the registers. */
    private final Cells<T>[] rows;

    @SuppressWarnings("unchecked") // The array never leaves this class.
    public Block(SumType<T> type, int height, int width) {
        rows = (Cells<T>[]) new Cells<?>[height];
        for (@Unroll int i = 0; i < height; i++) {
            rows[i] = type.local(width);
        }
    }

    public Cells<T> row(int index) {
        return rows[index];
    }

    void addOuterProduct(Cells<T> column, Cells<T> row) {
        for (@Unroll int i = 0; i < rows.length; i++) {
            rows[i].addScaled(column.get(i), row);
        }
    }
}
