package dev.sugarcube.compiler.lower.calls;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Subroutine;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * For drivers that inline every call. Where that would make a kernel much larger, the subroutine and the code between its calls
 * become {@link Pieces} of one loop. The input has left SSA.
 */
public final class ShareCallees {
    /** A jump costs about as much as a small subroutine does, so the copies of one below this size count for less. */
    private static final int LARGE = 256;

    /** Every driver takes far longer over checked accesses than over arithmetic. */
    private static final int MAX_GROWTH_WITH_BUFFERS = 5000;

    private ShareCallees() {}

    /** Takes how many statements the driver may add by inlining one subroutine. */
    public static Kernel apply(Kernel kernel, int maxGrowth) {
        Set<Subroutine> shared = new HashSet<>(kernel.subroutines());
        if (shared.isEmpty()) {
            return kernel;
        }
        shared.removeAll(InlineCalls.choose(kernel, callee -> allowance(callee, maxGrowth)));
        Predicate<Stmt> isShared = stmt -> stmt instanceof Invoke call && shared.contains(call.callee());
        // A piece cannot end within a call.
        for (Subroutine caller : kernel.subroutines()) {
            if (Regions.any(caller.body(), isShared)) {
                shared.add(caller);
            }
        }
        return shared.isEmpty() ? kernel : new PieceLoops(isShared).rewriteBody(kernel);
    }

    private static int allowance(Subroutine callee, int maxGrowth) {
        boolean usesBuffers = callee.inputs().stream().anyMatch(Buffer.class::isInstance);
        int growth = usesBuffers ? Math.min(maxGrowth, MAX_GROWTH_WITH_BUFFERS) : maxGrowth;
        return growth * LARGE / Math.clamp(Regions.size(callee.body()), 1, LARGE);
    }
}
