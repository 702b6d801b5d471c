package dev.sugarcube.kernels.sparse;

import dev.sugarcube.IntArray;
import dev.sugarcube.kernels.sort.Bisection;

/**
 * A matrix's work in chunks of equal size, whatever its rows' lengths, after Merrill and Garland's "Merge-based Parallel
 * Sparse Matrix-Vector Multiplication". The path has a step for each entry, and one for the end of each row.
 *
 * <p>Even for row starts that are out of order, each row ends in exactly one chunk, and a chunk's entries exist and are at
 * most as many as its steps. That is because a bisection for a later step never ends at an earlier row.
 *
 * @param steps in a chunk
 * @param corners for each chunk and for the path's end, the rows that have ended and the entries that are done before it
 */
record MergePath(Csr matrix, int steps, int chunks, IntArray corners) {
    /** The rows from {@code firstRow} up to {@code endRow} end in it. The entries after those belong to {@code endRow}. */
    record Chunk(int firstRow, int endRow, int firstEntry, int endEntry) {
        /** The nearest place among its entries. */
        int clamp(int entry) {
            return Math.max(firstEntry, Math.min(entry, endEntry));
        }
    }

    static long lengthOf(Csr matrix) {
        return (long) matrix.rows() + matrix.capacity();
    }

    void findCorner(int chunk) {
        int entries = matrix.entries();
        long done = (long) chunk * steps;
        int row = done >= (long) matrix.rows() + entries
                ? matrix.rows()
                : Bisection.first(
                        matrix.rows(),
                        each -> (long) Math.max(matrix.rowStarts().get(each + 1), 0) + each >= done);
        corners.set(2 * chunk, row);
        corners.set(2 * chunk + 1, (int) Math.max(0, Math.min(done - row, entries)));
    }

    Chunk chunk(int number) {
        int firstEntry = corners.get(2 * number + 1);
        int entries = Math.max(0, Math.min(corners.get(2 * number + 3) - firstEntry, steps));
        return new Chunk(corners.get(2 * number), corners.get(2 * number + 2), firstEntry, firstEntry + entries);
    }

    /** The chunk in which a row starts, given the one in which it ends. */
    int firstChunkOf(int row, int lastChunk) {
        // The sum fits an unsigned int.
        int step = row + Math.max(matrix.rowStarts().get(row), 0);
        return Math.min(Integer.divideUnsigned(step, steps), lastChunk);
    }
}
