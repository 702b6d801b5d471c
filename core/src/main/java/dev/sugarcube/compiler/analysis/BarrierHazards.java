package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the buffers whose plain loads and stores rely on a barrier: those with an access on each side of one, of which
 * at least one writes. Atomics need no help, since they go past the caches that items do not share.
 */
public final class BarrierHazards {
    /** A kind of access that may have happened on the way to a statement. */
    private record Touch(Buffer buffer, boolean reads, boolean writes, boolean isBehindBarrier) {
        boolean isAtomic() {
            return reads && writes;
        }
    }

    private final boolean buffersOverlap;
    private final Map<Label, Set<Touch>> atStarts = new HashMap<>();
    private final Map<Label, Set<Touch>> atEnds = new HashMap<>();
    private final Set<Buffer> ordered = new HashSet<>();
    private final Set<Buffer> reread = new HashSet<>();
    private boolean hasGrown;

    private BarrierHazards(boolean buffersOverlap) {
        this.buffersOverlap = buffersOverlap;
    }

    public static BarrierHazards of(Kernel kernel) {
        BarrierHazards hazards = new BarrierHazards(kernel.buffersOverlap());
        hazards.hasGrown =
                Regions.any(kernel.body(), stmt -> stmt instanceof Barrier barrier && barrier.ordersBuffers());
        while (hazards.hasGrown) {
            hazards.hasGrown = false;
            hazards.follow(kernel.body(), new HashSet<>());
        }
        return hazards;
    }

    /** The buffers on either side of a hazard. */
    public Set<Buffer> ordered() {
        return ordered;
    }

    /** Those of them in which a load may find what was written before a barrier. */
    public Set<Buffer> reread() {
        return reread;
    }

    /** Turns what may have happened before a region into what may have when its end is reached. */
    private void follow(List<Stmt> region, Set<Touch> touches) {
        for (Stmt stmt : region) {
            switch (stmt) {
                case Barrier barrier when barrier.ordersBuffers() -> pass(touches);
                case If branch -> {
                    Set<Touch> otherwise = new HashSet<>(touches);
                    follow(branch.then(), touches);
                    follow(branch.otherwise(), otherwise);
                    touches.addAll(otherwise);
                }
                case Block block -> {
                    follow(block.body(), touches);
                    touches.addAll(at(atEnds, block.label()));
                }
                case Loop loop -> {
                    touches.addAll(at(atStarts, loop.label()));
                    follow(loop.body(), touches);
                    hasGrown |= jump(touches, at(atStarts, loop.label()));
                    touches.addAll(at(atEnds, loop.label()));
                }
                case Break jump -> jump(touches, at(atEnds, jump.label()));
                case Continue jump -> hasGrown |= jump(touches, at(atStarts, jump.label()));
                case Invoke call -> Regions.forEachThroughCalls(call.callee().body(), inner -> touch(inner, touches));
                default -> touch(stmt, touches);
            }
        }
    }

    private static Set<Touch> at(Map<Label, Set<Touch>> places, Label label) {
        return places.computeIfAbsent(label, _ -> new HashSet<>());
    }

    /** Returns whether the jump brings its target anything new. */
    private static boolean jump(Set<Touch> touches, Set<Touch> target) {
        boolean isNew = target.addAll(touches);
        touches.clear();
        return isNew;
    }

    private static void pass(Set<Touch> touches) {
        for (Touch touch : List.copyOf(touches)) {
            touches.add(new Touch(touch.buffer(), touch.reads(), touch.writes(), true));
        }
    }

    private void touch(Stmt stmt, Set<Touch> touches) {
        Access access = Access.of(stmt);
        // One item of a launch writes the fault record, and none reads it.
        if (access == null || !(access.memory() instanceof Buffer buffer) || buffer.equals(Buffer.FAULTS)) {
            return;
        }
        Touch next = new Touch(buffer, access.reads(), access.writes(), false);
        for (Touch earlier : touches) {
            if (earlier.isBehindBarrier() && conflict(earlier, next)) {
                ordered.addAll(List.of(earlier.buffer(), buffer));
                if (!next.writes()) {
                    reread.add(buffer);
                }
            }
        }
        touches.add(next);
    }

    private boolean conflict(Touch first, Touch second) {
        return (buffersOverlap || first.buffer().equals(second.buffer()))
                && (first.writes() || second.writes())
                && !(first.isAtomic() && second.isAtomic());
    }
}
