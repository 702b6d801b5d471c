package dev.sugarcube.driver.cpu;

import dev.sugarcube.compiler.emit.jvm.JvmKernel;
import dev.sugarcube.compiler.emit.jvm.JvmTarget;
import dev.sugarcube.compiler.emit.jvm.blocks.BlockPlan;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.headroom.Headroom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a kernel's vector code takes over from its scalar code. Both give the same results, but the vector code
 * is many times slower until HotSpot has optimised it, and stays slower where the processor lacks an instruction. So it
 * is made only for a kernel that has run for a while, gets a bounded share of the time, and must win several timings
 * in a row. Threads race on the figures, which can only move the decision.
 */
final class VectorTrial {
    private static final long HOT_NANOS = 20_000_000;

    /**
     * HotSpot counts calls, however long they take on a busy machine. So the vector code has half of the time until it
     * has done what takes the scalar code this long.
     */
    private static final long PROFILING_NANOS = 30_000_000;

    /** For about this long after that, while HotSpot is optimising it, it has more time than the scalar code. */
    private static final long WARM_UP_NANOS = 600_000_000;

    private static final long SCALAR_PIECE_NANOS = 1_000_000;
    private static final long VECTOR_PIECE_NANOS = 100_000;
    private static final int WINS = 6;

    /** A win may have been against code that HotSpot had yet to optimise, so it lapses. Each lasts longer than the last. */
    private static final long FIRST_TERM_NANOS = 100_000_000;

    /** The kernel, until a thread takes it to make the vector code. */
    private final AtomicReference<@Nullable Kernel> source;

    private final AtomicBoolean isTaken = new AtomicBoolean();
    private volatile @Nullable JvmKernel vector;
    private volatile boolean isNeedless;
    private volatile int wins;

    private long termStart = System.nanoTime();
    private long termNanos;
    private long scalarNanos;
    private long lostNanos;
    private long lastLossNanos = Long.MAX_VALUE;
    private double triedNanos;
    private double scalarNanosPerItem = Double.POSITIVE_INFINITY;

    /** Each win must be against a new timing. */
    private boolean hasNewTiming;

    VectorTrial(Kernel source, boolean isWon) {
        this.source = new AtomicReference<>(isWon ? null : source);
        if (isWon) {
            compile(source);
            termNanos = Long.MAX_VALUE;
            wins = WINS;
        }
    }

    /** Whether the kernel has turned out to have no vector code. */
    boolean isNeedless() {
        return isNeedless;
    }

    boolean isWon() {
        if (wins >= WINS && System.nanoTime() - termStart > termNanos) {
            hasNewTiming = false;
            wins = WINS / 2;
        }
        return wins >= WINS;
    }

    int grain() {
        JvmKernel code = vector;
        return code == null ? 1 : code.grain();
    }

    /** Null if there is none, or no room for one. */
    @Nullable
    JvmKernel freshVector() {
        try {
            JvmKernel code = vector;
            return code == null ? null : code.fresh();
        } catch (OutOfMemoryError _) {
            return null;
        }
    }

    /**
     * Whether the calling thread is to time the vector code now, with so many items at hand. If so, it must then {@link #endTurn}.
     * One thread does at a time: code that HotSpot is profiling slows down many times over when threads share its counters.
     */
    boolean takeTurn(int items) {
        return !isTaken.get() && isDue(items) && isTaken.compareAndSet(false, true);
    }

    void endTurn() {
        isTaken.set(false);
    }

    private boolean isDue(int items) {
        if (vector == null || (grain() > 1 && items < BlockPlan.MIN_LANES)) {
            return false;
        }
        long allowed =
                Math.min(scalarNanos, WARM_UP_NANOS) + Math.min(scalarNanos / 2, 2 * WARM_UP_NANOS) + scalarNanos / 64;
        return wins > 0 ? hasNewTiming : lostNanos < (triedNanos < PROFILING_NANOS ? scalarNanos : allowed);
    }

    int itemsToTime(boolean inVectors) {
        if (scalarNanos == 0) {
            return BlockPlan.MAX_LANES;
        }
        int grain = grain();
        double items = (inVectors ? VECTOR_PIECE_NANOS : SCALAR_PIECE_NANOS) / scalarNanosPerItem;
        return Math.clamp((long) (items / grain), 1, Integer.MAX_VALUE / grain) * grain;
    }

    void scalarTook(long nanos, int items) {
        scalarNanos += nanos;
        scalarNanosPerItem = (double) nanos / items;
        hasNewTiming = true;
        Kernel kernel = scalarNanos >= HOT_NANOS && vector == null ? source.getAndSet(null) : null;
        if (kernel != null) {
            try {
                compile(kernel);
            } catch (RuntimeException | Error e) {
                // The launch is half done and its scalar code is right, so nothing here may cost a program its device.
                isNeedless = true;
                warn(kernel, e);
            }
        }
    }

    synchronized void vectorTook(long nanos, int items) {
        if (isWon()) {
            return;
        }
        if (triedNanos < PROFILING_NANOS) {
            triedNanos += scalarNanosPerItem * items;
            if (triedNanos >= PROFILING_NANOS) {
                scalarNanos = HOT_NANOS;
                lostNanos = 0;
            }
        }
        if (nanos >= 0.9 * scalarNanosPerItem * items) {
            // One long loss is a pause of the thread, which would otherwise put off the next turn for seconds.
            lostNanos += Math.min(nanos, lastLossNanos);
            lastLossNanos = nanos;
            wins = 0;
        } else if (hasNewTiming) {
            if (wins == WINS - 1) {
                termStart = System.nanoTime();
                termNanos = Math.max(FIRST_TERM_NANOS, 2 * termNanos);
            }
            wins++;
        }
        hasNewTiming = false;
    }

    private void compile(Kernel kernel) {
        vector = Headroom.withAmpleStack(() -> JvmTarget.vectorized(kernel).map(JvmKernel::load))
                .orElse(null);
        isNeedless = vector == null;
    }

    private static void warn(Kernel kernel, Throwable cause) {
        try {
            System.getLogger("dev.sugarcube")
                    .log(
                            System.Logger.Level.WARNING,
                            "The kernel at " + kernel.site().frame() + " keeps its scalar code, which is right but may"
                                    + " be slower, because its vector code could not be made.",
                            cause);
        } catch (RuntimeException | Error _) {
            // A full heap or a failing log handler must not stop the launch either.
        }
    }
}
