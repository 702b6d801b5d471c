package dev.sugarcube.compiler.emit.jvm.matrix;

import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Does the CPU's tile steps, which {@code TileHardware} describes. Each array but the first, which is shared, is followed by the index at which its
 * memory starts. An instance serves one thread.
 */
public final class MatrixEngine {
    /** The terms of a pass. With 512 columns, that much of the right operand stays in the second-level cache. */
    private static final int PASS = 128;

    /** Wider sums are done in parts. */
    private static final int MAX_COLUMNS = 1024;

    /** In one long chain, the terms would drown in the total's rounding. */
    private static final int MIN_STRETCH = 4096;

    /** Bytes are multiplied as floats, which hold any sum of so many of their products exactly. */
    private static final int EXACT_TERMS = 1024;

    private static final float[] FLOATS = {};

    /** With so few rows, transposing the right operand would cost more than scalar dot products do. */
    private static final int MAX_DOT_ROWS = 4;

    /** HotSpot does up to sixteen columns at each end of a row without vectors. */
    private static final int MIN_VECTOR_COLUMNS = 48;

    private final Lines a = new Lines();
    private final Lines b = new Lines();
    private final Lines c = new Lines();
    private final Lines across = new Lines();

    /**
     * Some columns of a product, over some of its terms. The operands start at the first of those.
     *
     * @param sums what the part starts from, if it continues them
     */
    private record Part(
            Operand left, Operand right, Operand sums, int rows, int columns, int depth, boolean continues) {}

    public void multiplyBlocks(
            Object sums,
            Object left,
            int leftStart,
            Object right,
            int rightStart,
            int leftFormat,
            int leftOffset,
            int leftRowStride,
            int leftColumnStride,
            int rightFormat,
            int rightOffset,
            int rightRowStride,
            int rightColumnStride,
            int rows,
            int columns,
            int depth,
            int adds) {
        Operand first =
                new Operand(left, MatrixFormat.of(leftFormat), leftStart + leftOffset, leftRowStride, leftColumnStride);
        Operand second = new Operand(
                right, MatrixFormat.of(rightFormat), rightStart + rightOffset, rightRowStride, rightColumnStride);
        boolean areInts = sums instanceof int[];
        Operand all = new Operand(areInts ? FLOATS : sums, MatrixFormat.FLOAT, 0, columns, 1);
        int stretch = areInts ? EXACT_TERMS : Math.max(MIN_STRETCH, (int) Math.sqrt(depth));
        int from = 0;
        do {
            int length = Math.min(stretch, depth - from);
            for (int column = 0; column < columns && rows > 0; column += MAX_COLUMNS) {
                int width = Math.min(MAX_COLUMNS, columns - column);
                compute(new Part(
                        first.from(0, from),
                        second.from(from, column),
                        all.from(0, column),
                        rows,
                        width,
                        length,
                        adds != 0 && from == 0 && !areInts));
                for (int row = 0; row < rows; row++) {
                    if (sums instanceof int[] ints) {
                        int kept = adds != 0 || from > 0 ? -1 : 0;
                        PlainLoops.addWhole(
                                (float[]) c.array(row), c.start(row), ints, all.indexOf(row, column), width, kept);
                    } else if (from == 0) {
                        System.arraycopy(c.array(row), c.start(row), sums, all.indexOf(row, column), width);
                    } else {
                        PlainLoops.add(c.array(row), c.start(row), sums, all.indexOf(row, column), width);
                    }
                }
            }
            from += length;
        } while (from < depth);
    }

    /** Leaves a part's sums in {@link #c}. Each way adds the terms in order, so all give the same numbers. */
    private void compute(Part part) {
        boolean isFlat = part.rows() <= MAX_DOT_ROWS;
        VectorLoops vectors = isFlat ? null : VectorLoops.of(part.sums().array());
        if (vectors != null && vectors.isOptimised()) {
            passes(part, vectors);
            return;
        }
        long start = vectors == null ? 0 : System.nanoTime();
        boolean isAcross = part.right().rowStride() == 1 && part.right().columnStride() != 1;
        if (PlainLoops.HAS_FMA && (part.columns() < MIN_VECTOR_COLUMNS || (isFlat && isAcross))) {
            dots(part);
        } else {
            passes(part, null);
        }
        if (vectors != null) {
            vectors.warmUp(System.nanoTime() - start);
        }
    }

    /** Takes the sizes with their padding, whose sums are dropped whatever they are made of. */
    private void startSums(Part part, int rows, int columns, boolean isSplit) {
        c.reserve(part.sums().array(), rows, columns, isSplit);
        if (part.continues()) {
            part.sums().copyTo(c, 0, 0, part.rows(), part.columns());
            return;
        }
        for (int row = 0; row < rows; row++) {
            c.clear(row, 0, columns);
        }
    }

    private void passes(Part part, @Nullable VectorLoops vectors) {
        int rows = roundUp(part.rows(), vectors == null ? PlainLoops.ROWS : RegisterBlock.ROWS);
        int columns = vectors == null ? part.columns() : roundUp(part.columns(), vectors.columns());
        // Where each term is used only once, a short pass reads it back from the first-level cache.
        int pass = Math.min(rows == PlainLoops.ROWS ? PlainLoops.TERMS : PASS, roundUp(part.depth(), PlainLoops.TERMS));
        startSums(part, rows, columns, vectors == null);
        b.reserve(part.sums().array(), pass, columns, vectors == null);
        a.reserve(part.sums().array(), rows, pass, false);
        for (int done = 0; done < part.depth(); done += pass) {
            int terms = Math.min(pass, part.depth() - done);
            part.left().copyTo(a, 0, done, part.rows(), terms);
            part.right().copyTo(b, done, 0, terms, part.columns());
            if (vectors != null) {
                vectors.multiplyAdd(a, b, c, rows, columns, terms);
                continue;
            }
            for (int k = terms; k % PlainLoops.TERMS != 0; k++) {
                b.clear(k, 0, columns);
                for (int row = 0; row < rows; row++) {
                    a.clear(row, k, k + 1);
                }
            }
            PlainLoops.multiplyAdd(a, b, c, rows, columns, terms);
        }
    }

    private void dots(Part part) {
        Object model = part.sums().array();
        Operand right = part.right();
        boolean isInPlace = right.rowStride() == 1 && right.array().getClass() == model.getClass();
        int pass = part.rows() <= MAX_DOT_ROWS ? MIN_STRETCH : PASS;
        startSums(part, part.rows(), roundUp(part.columns(), PlainLoops.DOTS), true);
        for (int done = 0; done < part.depth(); done += pass) {
            int terms = Math.min(pass, part.depth() - done);
            part.left().copyTo(a.reserve(model, part.rows(), terms, false), 0, done, part.rows(), terms);
            for (int column = 0; column < part.columns(); column += PlainLoops.DOTS) {
                int count = Math.min(PlainLoops.DOTS, part.columns() - column);
                Object runs = right.array();
                int first = right.indexOf(done, column);
                int pitch = right.columnStride();
                if (count < PlainLoops.DOTS || !isInPlace) {
                    right.transposed()
                            .copyTo(across.reserve(model, PlainLoops.DOTS, terms, false), column, done, count, terms);
                    runs = across.array(0);
                    first = 0;
                    pitch = across.pitch();
                }
                for (int row = 0; row < part.rows(); row++) {
                    PlainLoops.addDots(a.array(row), a.start(row), runs, first, pitch, terms, c.array(row), column);
                }
            }
        }
    }

    private static int roundUp(int number, int multiple) {
        return Math.ceilDiv(number, multiple) * multiple;
    }

    public void copyLines(
            Object shared,
            Object array,
            int start,
            int pitch,
            int first,
            int lineStride,
            int lines,
            int width,
            int isWhole) {
        int[] words = (int[]) shared;
        if (isWhole == 0) {
            Arrays.fill(words, 0);
        }
        if (lines == 0) {
            return;
        }
        MemorySegment from = HostArrays.segmentOf(array);
        long bytes = from.byteSize() / Array.getLength(array);
        int count = (int) (width * bytes / Integer.BYTES);
        for (int line = 0; line < lines; line++) {
            int at = line * pitch;
            MemorySegment.copy(
                    from,
                    ValueLayout.JAVA_INT_UNALIGNED,
                    (start + first + line * lineStride) * bytes,
                    words,
                    at,
                    count);
            if (ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN) {
                putLowBitsFirst(words, at, count, bytes);
            }
        }
    }

    private static void putLowBitsFirst(int[] words, int at, int count, long elementBytes) {
        for (int i = at; i < at + count; i++) {
            if (elementBytes < Integer.BYTES) {
                words[i] = elementBytes == Byte.BYTES
                        ? Integer.reverseBytes(words[i])
                        : Integer.rotateLeft(words[i], Short.SIZE);
            } else if (elementBytes == Double.BYTES && (i - at) % 2 == 1) {
                int low = words[i];
                words[i] = words[i - 1];
                words[i - 1] = low;
            }
        }
    }
}
