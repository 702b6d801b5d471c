package dev.sugarcube.routines.values;

import dev.sugarcube.Kernel1D;
import dev.sugarcube.Kernel2D;
import dev.sugarcube.LongKernel;

/** Kernels over ints that run a {@link LongKernel}. Diagnostics leave their frames out. */
public sealed interface LongRange {
    /** For a count that an int holds. The index is the column, so all that is proved of columns holds for it. */
    record Line(LongKernel kernel) implements Kernel1D, LongRange {
        @Override
        public void run(int index) {
            kernel.run(index);
        }
    }

    /** For any larger count, in rows of {@link #WIDTH} items. */
    record Rows(LongKernel kernel, long count) implements Kernel2D, LongRange {
        public static final int WIDTH = 1 << 24;

        public static long indexAt(int column, int row) {
            return (long) row * WIDTH + column;
        }

        @Override
        public void run(int column, int row) {
            long index = indexAt(column, row);
            if (index < count) {
                kernel.run(index);
            }
        }
    }
}
