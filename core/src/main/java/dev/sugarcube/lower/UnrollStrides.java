package dev.sugarcube.lower;

import dev.sugarcube.ir.Constant;
import dev.sugarcube.ir.Kernel;
import dev.sugarcube.ir.Regions;
import dev.sugarcube.ir.Rewriter;
import dev.sugarcube.ir.Stmt;
import dev.sugarcube.ir.Stmt.Continue;
import dev.sugarcube.ir.Stmt.Loop;
import dev.sugarcube.ir.Type;
import dev.sugarcube.ir.Value;
import java.util.List;

/**
 * Unrolls short loops of constant length whose step is more than one, and loops that never repeat. NVIDIA's compiler has given the result of only two
 * passes for a {@code for (k = 1; k <= 5; k += 2)}.
 */
final class UnrollStrides extends Rewriter {
    private static final int MAX_PASSES = 8;

    /** How many more statements the kernel may grow by. */
    private int room = 4000;

    private UnrollStrides() {}

    static Kernel apply(Kernel kernel) {
        return Regions.any(kernel.body(), stmt -> stmt instanceof Loop loop && (!repeats(loop) || passesOf(loop) > 0))
                ? new UnrollStrides().rewrite(kernel)
                : kernel;
    }

    /** The loop of a pattern switch does not, once its guards are known. */
    private static boolean repeats(Loop loop) {
        return Regions.any(loop.body(), stmt -> Regions.target(stmt) == loop.label());
    }

    /** The most passes that the loop makes, or zero if it is not to be unrolled. */
    private static int passesOf(Loop loop) {
        if (!(LoopCounter.of(loop)
                        instanceof
                        LoopCounter(var counter, Constant start, var relation, Constant end, long step, var _, var _))
                || Math.abs(step) < 2
                || Regions.any(passOf(loop), stmt -> Regions.target(stmt) == loop.label())) {
            return 0;
        }
        for (int passes = 0; passes <= MAX_PASSES; passes++) {
            long value = start.bits() + passes * step;
            if (relation.holds(counter.type() == Type.I32 ? (int) value : value, end.bits())) {
                return passes;
            }
        }
        return 0;
    }

    private static List<Stmt> passOf(Loop loop) {
        return loop.body().subList(0, loop.body().size() - 1);
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (stmt instanceof Loop once && !repeats(once)) {
            bind(once.parameters(), values(once.initial()));
            append(once.body());
            return;
        }
        int passes = stmt instanceof Loop loop ? passesOf(loop) : 0;
        if (!(stmt instanceof Loop loop) || passes == 0 || passes * Regions.size(loop.body()) > room) {
            super.stmt(stmt);
            return;
        }
        room -= passes * Regions.size(loop.body());
        List<Value> next = values(loop.initial());
        // The counter is a constant in each copy, so the test of the one after the last is known to leave.
        for (int pass = 0; pass <= passes && ir.isReachable(); pass++) {
            bind(loop.parameters(), next);
            append(passOf(loop));
            if (ir.isReachable()) {
                next = values(((Continue) loop.body().getLast()).values());
            }
        }
    }
}
