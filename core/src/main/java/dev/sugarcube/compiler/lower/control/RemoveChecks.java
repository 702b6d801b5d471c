package dev.sugarcube.compiler.lower.control;

import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.List;
import java.util.function.Predicate;

/** Removes the branches that lead only to a failure which is known not to happen, and the demands that items agree. */
public final class RemoveChecks extends Rewriter {
    private final Predicate<Fail> impossible;

    private RemoveChecks(Predicate<Fail> impossible) {
        this.impossible = impossible;
    }

    public static Kernel apply(Kernel kernel, Predicate<Fail> impossible) {
        return DeadCode.remove(new RemoveChecks(impossible).rewrite(kernel));
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (stmt instanceof If branch && (branch.caught() != null || isNeverTaken(branch.then()))) {
            append(branch.otherwise());
        } else if (!(stmt instanceof TileStep step && step.op() == TileOp.AGREE)) {
            super.stmt(stmt);
        }
    }

    private boolean isNeverTaken(List<Stmt> arm) {
        Fail fail = Regions.firstFailure(arm);
        return fail != null && impossible.test(fail);
    }
}
