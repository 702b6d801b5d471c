package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.sparse.Positions;
import dev.sugarcube.kernels.sparse.SparseProduct;

/**
 * Builds and multiplies {@link CsrMatrix sparse matrices}.
 *
 * {@snippet :
 * Sparse.fromTriples(gpu, rows, columns, values, a);
 * Sparse.multiply(gpu, a, x, y);
 * }
 *
 * <p>Floats, halves, bfloat16s and fp8 may be mixed in a product, and are added as floats. Doubles go only with doubles. An index
 * that does not fit is a fault that names its row.
 */
public final class Sparse {
    private static final Arguments MULTIPLY = new Arguments("Sparse.multiply");
    private static final Arguments FROM_TRIPLES = new Arguments("Sparse.fromTriples");

    private Sparse() {}

    /** Overwrites {@code out} with the product of {@code a} and the vector {@code b}, neither of which it may overlap. */
    public static void multiply(Launcher on, CsrMatrix a, DeviceArray b, DeviceArray out) {
        multiply(on, a, Arguments.line(b), Arguments.line(out));
    }

    /**
     * Overwrites {@code out} with the product of {@code a} and {@code b}, neither of which it may overlap.
     *
     * @param b a vector or a matrix, with any strides. A matrix is read fastest if its rows are dense.
     */
    public static void multiply(Launcher on, CsrMatrix a, Tensor<?> b, Tensor<?> out) {
        requireBeside(a, "b", b.array());
        requireBeside(a, "out", out.array());
        int[] shape = Arguments.shape(b);
        String size = "a is " + a.rows() + " x " + a.columns();
        if (shape.length != 1 && shape.length != 2) {
            throw MULTIPLY.refusal("b has shape " + Arguments.describe(b), "pass a vector or a matrix");
        }
        shape[0] = a.columns();
        MULTIPLY.requireShape("b", b, shape, () -> size);
        shape[0] = a.rows();
        MULTIPLY.requireShape("out", out, shape, () -> size + " and b has shape " + Arguments.describe(b));
        MULTIPLY.requireWritable("out", out);
        MULTIPLY.requireApart("out", out, "b", b);
        DeviceArray written = Arguments.span(out);
        MULTIPLY.requireApart("out", written, "a.rowStarts()", a.rowStarts());
        MULTIPLY.requireApart("out", written, "a.columnIndices()", a.columnIndices());
        MULTIPLY.requireApart("out", written, "a.values()", a.values());
        SparseProduct.run(on, a.arrays(), Arguments.apart(b, out), Arguments.apart(out, b));
    }

    /**
     * Overwrites a matrix with entries that come in any order. Each of its rows is then sorted by column, and entries at one
     * place are added up into one. {@code out.rowStarts()} ends with the number of entries that remain.
     *
     * @param rows each entry's row, counted from 0
     * @param columns each entry's column, counted from 0
     * @param out has room for all entries, in their type. It may overlap them.
     */
    public static void fromTriples(Launcher on, IntArray rows, IntArray columns, DeviceArray values, CsrMatrix out) {
        int count = rows.length();
        FROM_TRIPLES.requireLength("columns", columns, count, "rows has length " + count);
        FROM_TRIPLES.requireLength("values", values, count, "rows has length " + count);
        FROM_TRIPLES.requireType("values", values, "out.values()", out.values());
        if (out.values().length() < count) {
            throw FROM_TRIPLES.refusal(
                    "out has room for " + out.values().length() + " entries, but all " + count + " triples may differ",
                    "give its columnIndices and values the length " + count);
        }
        FROM_TRIPLES.requireApart("out.rowStarts()", out.rowStarts(), "out.columnIndices()", out.columnIndices());
        FROM_TRIPLES.requireApart("out.values()", out.values(), "out.rowStarts()", out.rowStarts());
        FROM_TRIPLES.requireApart("out.values()", out.values(), "out.columnIndices()", out.columnIndices());
        try (Scratch scratch = new Scratch(on)) {
            Positions positions = Positions.of(on, scratch, out.arrays(), rows, columns);
            DeviceArray sums = scratch.like(values, count);
            IntArray distinct = scratch.ints(1);
            ByKey.sum(on, positions.keys(), values, positions.keys(), sums, distinct);
            positions.compress(on, sums, distinct);
        }
    }

    private static void requireBeside(CsrMatrix a, String name, DeviceArray array) {
        MULTIPLY.requireReal(name, array);
        if (array instanceof DoubleArray || a.values() instanceof DoubleArray) {
            MULTIPLY.requireType(name, array, "a.values()", a.values());
        }
    }
}
