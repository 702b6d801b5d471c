package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;

/** A row of one head's matrix, read as wide floats. Its clamps prove the indices, and give idle lanes one. */
public record WideRow(Matrix matrix, int start) {
    /** Of a matrix with a row for each query. */
    public static WideRow ofQuery(Sight sight, Matrix matrix, int query) {
        return new WideRow(matrix, sight.queryStart(matrix, query));
    }

    /** Of the keys or the values. */
    public static WideRow ofKey(Sight sight, Matrix matrix, int key) {
        return new WideRow(matrix, sight.rowStart(matrix, key));
    }

    /** The scaled product of a query and a key. */
    public static WideFloat score(Sight sight, int query, int key) {
        Heads heads = sight.heads();
        WideRow asked = ofQuery(sight, heads.queries(), query);
        WideRow offered = ofKey(sight, heads.keys(), key);
        WideFloat sum = WideFloat.of(0);
        for (int feature = 0; feature < heads.queries().columns(); feature++) {
            sum = sum.plus(asked.get(feature).times(offered.get(feature)));
        }
        return sum.times(WideFloat.of(heads.scale()));
    }

    public WideFloat get(int column) {
        return WideFloat.of(load(column));
    }

    public float load(int column) {
        return ElementType.floats().load(matrix.array(), index(column));
    }

    public int index(int column) {
        return start + Sight.clamp(column, matrix.columns()) * matrix.columnStride();
    }
}
