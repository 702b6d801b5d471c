package dev.sugarcube.kernels.product;

import java.io.Serializable;

/**
 * The epilogue of a product, for sums of any type. Its result is cast to the output's type. A user's epilogue may read the element that it replaces, so a
 * kernel calls this exactly once for each element, in the item that then stores it.
 */
public interface Finish<T extends Number> extends Serializable {
    Number apply(T sum, int batch, int row, int column);

    record Unchanged<T extends Number>() implements Finish<T> {
        @Override
        public Number apply(T sum, int batch, int row, int column) {
            return sum;
        }
    }

    record Transposed<T extends Number>(Finish<T> finish) implements Finish<T> {
        @Override
        @SuppressWarnings("ArgumentSelectionDefectChecker")
        public Number apply(T sum, int batch, int row, int column) {
            return finish.apply(sum, batch, column, row);
        }
    }

    default Finish<T> transposed() {
        return this instanceof Unchanged ? this : this instanceof Transposed<T>(var own) ? own : new Transposed<>(this);
    }
}
