package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.quantized.BlockFormat;
import dev.sugarcube.kernels.product.quantized.VectorRuns;

/**
 * The columns of a factor in the form in which they meet quantised weights. Each four words of a run lie beside those of the
 * runs that neighbouring items take, so that their loads coalesce.
 *
 * @param matrices one, if the whole batch has the same
 * @param pieces how many times an item's neighbouring runs fit in a column
 * @param together how many those are
 */
record PreparedVectors(
        VectorRuns form,
        IntArray words,
        int matrices,
        int columns,
        int pieces,
        @Comptime int together) {
    private static final int RUN = BlockFormat.RUN;
    private static final int CHUNK = 4;

    /** Few items wait for each other's loads, which do not coalesce. */
    private static final int GROUP_SIZE = 32;

    /** Whether an array can hold them. */
    static boolean fit(OperandProduct work) {
        return (double) matricesOf(work) * work.b().columns() * work.b().rows() <= Integer.MAX_VALUE;
    }

    private static int matricesOf(OperandProduct work) {
        return work.b().isShared() ? 1 : work.product().batches();
    }

    static PreparedVectors of(Launcher on, Scratch scratch, OperandProduct work, BlockFormat format) {
        VectorRuns form = VectorRuns.of(format, on.device().info().has(DeviceFeature.NATIVE_BYTE_DOTS));
        Factor b = work.b();
        Product<Float> product = work.product();
        int runs = b.rows() / RUN;
        int columns = b.columns();
        int matrices = matricesOf(work);
        int count = matrices * columns * runs;
        int together = format.runsTogether();
        PreparedVectors prepared = new PreparedVectors(
                form, scratch.ints((long) count * form.words()), matrices, columns, runs / together, together);
        on.launch(Grid.of(Math.ceilDiv(count, GROUP_SIZE), GROUP_SIZE), item -> {
            int index = item.globalIndex();
            if (index < count) {
                prepared.prepare(product, b, index / runs / columns, index / runs % columns, index % runs);
            }
        });
        return prepared;
    }

    private void prepare(Product<?> product, Factor b, int matrix, int column, int run) {
        float[] values = new float[RUN];
        for (@Unroll int i = 0; i < RUN; i++) {
            values[i] = b.get(product, matrix, run * RUN + i, column);
        }
        Registers<Integer> own = Registers.generate(form.words(), _ -> 0);
        form.prepare(values, own);
        for (@Unroll int i = 0; i < own.count(); i++) {
            words.set(indexOf(matrix, column, run / together, run % together, i), own.get(i));
        }
    }

    /** Columns past the last repeat it. */
    Registers<Integer> load(int batch, int column, int piece, int which) {
        return Registers.generate(
                form.words(),
                i -> words.get(indexOf(Math.min(batch, matrices - 1), Math.min(column, columns - 1), piece, which, i)));
    }

    private int indexOf(int matrix, int column, int piece, int which, int word) {
        int line = ((matrix * columns + column) * together + which) * (form.words() / CHUNK) + word / CHUNK;
        return (line * pieces + piece) * CHUNK + word % CHUNK;
    }
}
