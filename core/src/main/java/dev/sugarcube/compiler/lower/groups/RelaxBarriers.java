package dev.sugarcube.compiler.lower.groups;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.function.Predicate;

/** Drops a barrier's fence on buffers if no access to a written buffer can come before it. */
public final class RelaxBarriers extends Rewriter {
    private final Predicate<Buffer> changes;
    private boolean touched;

    private RelaxBarriers(Kernel kernel) {
        this.changes = kernel.changingBuffers();
    }

    public static Kernel apply(Kernel kernel) {
        return new RelaxBarriers(kernel).rewrite(kernel);
    }

    @Override
    protected void stmt(Stmt stmt) {
        touched = touched || (stmt instanceof Loop loop ? Regions.any(loop.body(), this::touches) : touches(stmt));
        super.stmt(
                stmt instanceof Barrier barrier && !touched
                        ? new Barrier(barrier.scope(), false, barrier.site())
                        : stmt);
    }

    private boolean touches(Stmt stmt) {
        Access access = Access.of(stmt);
        return access != null && access.memory() instanceof Buffer buffer && changes.test(buffer);
    }
}
