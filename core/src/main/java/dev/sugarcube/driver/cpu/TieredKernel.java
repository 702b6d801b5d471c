package dev.sugarcube.driver.cpu;

import dev.sugarcube.compiler.emit.jvm.JvmKernel;
import dev.sugarcube.compiler.emit.jvm.blocks.BlockPlan;
import org.jspecify.annotations.Nullable;

/** Runs items in a kernel's scalar code or in its vector code, as its {@link VectorTrial} says. */
final class TieredKernel extends JvmKernel {
    /** Reading the clock would slow shorter calls, so only one in so many is timed. */
    private static final long SHORT_NANOS = 2_000;

    private static final int SHORT_CALLS = 32;

    /** Items that keep escaping from blocks try again after this many. */
    private static final int MAX_BACKOFF = 32 * BlockPlan.MAX_LANES;

    private final VectorTrial trial;
    private final JvmKernel scalar;
    private @Nullable JvmKernel vector;
    private int untimedCalls;

    TieredKernel(JvmKernel scalar, VectorTrial trial) {
        this.scalar = scalar;
        this.trial = trial;
    }

    @Override
    public JvmKernel fresh() {
        return trial.isNeedless() ? scalar.fresh() : new TieredKernel(scalar.fresh(), trial);
    }

    @Override
    public int grain() {
        return trial.grain();
    }

    @Override
    public void run(long[] scalars, Object[] arrays, int[] starts, int from, int to, int row) {
        for (int column = from, end; column < to; column = end) {
            end = to;
            if (trial.isWon()) {
                runVector(scalars, arrays, starts, column, end, row);
            } else if (untimedCalls-- > 0 || trial.isNeedless()) {
                scalar.run(scalars, arrays, starts, column, end, row);
            } else {
                boolean tries = trial.takeTurn(to - column);
                end = column + Math.min(to - column, trial.itemsToTime(tries));
                long start = System.nanoTime();
                if (tries) {
                    runVector(scalars, arrays, starts, column, end, row);
                    trial.vectorTook(System.nanoTime() - start, end - column);
                    trial.endTurn();
                } else {
                    scalar.run(scalars, arrays, starts, column, end, row);
                    long nanos = System.nanoTime() - start;
                    untimedCalls = nanos < SHORT_NANOS && end == to ? SHORT_CALLS - 1 : 0;
                    trial.scalarTook(nanos, end - column);
                }
            }
        }
    }

    private void runVector(long[] scalars, Object[] arrays, int[] starts, int from, int to, int row) {
        if (vector == null) {
            vector = trial.freshVector();
        }
        if (vector == null || vector.grain() == 1) {
            (vector == null ? scalar : vector).run(scalars, arrays, starts, from, to, row);
            return;
        }
        int backoff = BlockPlan.MAX_LANES;
        for (int column = from; column < to; ) {
            int reached = vector.runBlocks(scalars, arrays, starts, column, to, row);
            backoff = reached > column ? BlockPlan.MAX_LANES : backoff;
            column = reached + Math.min(to - reached, backoff);
            scalar.run(scalars, arrays, starts, reached, column, row);
            backoff = Math.min(2 * backoff, MAX_BACKOFF);
        }
    }
}
