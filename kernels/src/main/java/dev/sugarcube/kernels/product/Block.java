package dev.sugarcube.kernels.product;

import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.SumType;

/** The small matrix of sums that one item keeps in registers. */
public final class Block<T extends Number> {
    private final SumType<T> type;

    /** A row is an array of its own, since a long array would be zeroed by a loop and so leave the registers. */
    private final Cells<T>[] rows;

    @SuppressWarnings("unchecked") // The array never leaves this class.
    public Block(SumType<T> type, int height, int width) {
        this.type = type;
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

    /** Goes up and down the columns in turn, so that each product shares a factor with the one before it. */
    void addOuterProductByColumns(Cells<T> column, Cells<T> row) {
        for (@Unroll int j = row.length() - 1; j >= 0; j--) {
            for (@Unroll int step = 0; step < rows.length; step++) {
                int i = j % 2 == 1 ? step : rows.length - 1 - step;
                rows[i].set(j, type.fma(column.get(i), row.get(j), rows[i].get(j)));
            }
        }
    }

    /**
     * Makes a compiler copy each sum, by adding a zero. A wide store needs consecutive registers, which would put each sum in
     * the same bank as one of its factors.
     */
    void copy() {
        for (@Unroll int i = 0; i < rows.length; i++) {
            for (@Unroll int j = 0; j < rows[i].length(); j++) {
                rows[i].set(j, type.plus(rows[i].get(j), type.zero()));
            }
        }
    }
}
