package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.FloatArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.ProductPlan;
import dev.sugarcube.kernels.product.quantized.BlockFormat;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A product of factors on a CPU. As a BLAS packs its operands, it writes a function's or a quantised factor's elements to a
 * panel of floats that stays in the cache, and passes that to the usual product.
 */
final class CpuPanels {
    private static final int PANEL_FLOATS = 1 << 20;

    /**
     * The rows of a factor, whose columns are the terms of the sums, a part at a time.
     *
     * @param panel null if they are stored already
     * @param lines how many a part has
     */
    private record Side(Factor factor, @Nullable FloatArray panel, int lines) {
        static Side of(Factor factor, Scratch scratch, int matrices) {
            if (factor instanceof Factor.Stored) {
                return new Side(factor, null, factor.rows());
            }
            int lines = Math.min(factor.rows(), PANEL_FLOATS / factor.columns() & -BlockFormat.RUN);
            return new Side(
                    factor,
                    scratch.floats((long) (factor.isShared() ? 1 : matrices) * lines * factor.columns()),
                    lines);
        }

        /** Some rows of some matrices along the last batch axis. */
        Matrix part(Launcher on, Product<?> product, int first, int matrices, int top) {
            int rows = Math.min(lines, factor.rows() - top);
            if (panel == null) {
                return slice(((Factor.Stored) factor).matrix(), first, top, rows);
            }
            int count = factor.isShared() ? 1 : matrices;
            int depth = factor.columns();
            int each = count == 1 ? 0 : rows * depth;
            if (factor.isRowMajor()) {
                fill(on, product, factor, panel, new Block(first, count, top, rows, 0, depth));
                return new Matrix(panel, 0, 0, each, rows, depth, depth, 1);
            }
            fill(on, product, factor.transposed(), panel, new Block(first, count, 0, depth, top, rows));
            return new Matrix(panel, 0, 0, each, rows, 1, depth, rows);
        }
    }

    private record Block(int first, int matrices, int top, int rows, int left, int columns) {}

    private CpuPanels() {}

    /** Whether a panel holds enough whole sums for a run of weights, which may lie across them. */
    static boolean take(Product<?> product) {
        return product.depth() <= PANEL_FLOATS / BlockFormat.RUN;
    }

    static void run(Launcher on, OperandProduct work) {
        Product<Float> whole = work.product();
        long largest = Stream.of(work.a(), work.b())
                .filter(factor -> !(factor instanceof Factor.Stored) && !factor.isShared())
                .mapToLong(factor -> (long) factor.rows() * factor.columns())
                .max()
                .orElse(0);
        int atOnce = largest == 0 ? whole.innerCount() : Math.clamp(PANEL_FLOATS / largest, 1, whole.innerCount());
        try (Scratch scratch = new Scratch(on)) {
            Side a = Side.of(work.a(), scratch, atOnce);
            Side b = Side.of(work.b().transposed(), scratch, atOnce);
            for (long first = 0; first < whole.innerCount(); first += atOnce) {
                run(on, whole, a, b, (int) first, (int) Math.min(atOnce, whole.innerCount() - first));
            }
        }
    }

    private static void run(Launcher on, Product<Float> whole, Side a, Side b, int first, int matrices) {
        for (int across = 0; across < Math.ceilDiv(whole.columns(), b.lines()); across++) {
            int left = across * b.lines();
            Matrix right = b.part(on, whole, first, matrices, left).transposed();
            for (int down = 0; down < Math.ceilDiv(whole.rows(), a.lines()); down++) {
                int top = down * a.lines();
                Matrix rows = a.part(on, whole, first, matrices, top);
                Matrix out = slice(slice(whole.out(), first, top, rows.rows()).transposed(), 0, left, right.columns());
                Finish<Float> own = whole.finish();
                int inner = whole.innerCount();
                Finish<Float> finish = own instanceof Finish.Unchanged
                        ? own
                        : (sum, batch, row, column) -> own.apply(
                                sum, batch / matrices * inner + first + batch % matrices, top + row, left + column);
                ProductPlan.run(
                        on,
                        new Product<>(
                                whole.type(),
                                rows,
                                right,
                                out.transposed(),
                                whole.outerCount(),
                                matrices,
                                finish,
                                false,
                                null));
            }
        }
    }

    /** Some rows of the matrices from one on. */
    private static Matrix slice(Matrix matrix, int first, int top, int rows) {
        return new Matrix(
                matrix.array(),
                matrix.start(0, first) + top * matrix.rowStride(),
                matrix.outerStride(),
                matrix.innerStride(),
                rows,
                matrix.rowStride(),
                matrix.columns(),
                matrix.columnStride());
    }

    private static void fill(Launcher on, Product<?> product, Factor factor, FloatArray panel, Block block) {
        int rows = block.rows();
        int columns = block.columns();
        if (factor instanceof Factor.Quantized weights) {
            BlockFormat format = weights.blocks().format();
            on.forEach(columns / BlockFormat.RUN, block.matrices() * rows, (across, line) -> {
                int matrix = weights.matrixOf(product, block.first() + line / rows);
                Registers<Integer> words = weights.blocks()
                        .load(matrix, block.top() + line % rows, block.left() / BlockFormat.RUN + across);
                Registers<Float> decoded = format.weights(words);
                for (@Unroll int i = 0; i < BlockFormat.RUN; i++) {
                    panel.set(line * columns + across * BlockFormat.RUN + i, decoded.get(i));
                }
            });
            return;
        }
        on.forEach(
                columns,
                block.matrices() * rows,
                (column, line) -> panel.set(
                        line * columns + column,
                        factor.get(
                                product,
                                block.first() + line / rows,
                                block.top() + line % rows,
                                block.left() + column)));
    }
}
