package dev.sugarcube.compiler.lower.calls;

import dev.sugarcube.compiler.analysis.Collective;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.List;
import java.util.function.Predicate;

/** Replaces each stretch of code with cuts by a loop over its {@link Pieces}, as far inside loops and branches as it can. */
final class PieceLoops extends Rewriter {
    private final Predicate<Stmt> isCut;

    /** Takes a test for the calls whose callees become pieces, and for any other statements that end one. */
    PieceLoops(Predicate<Stmt> isCut) {
        this.isCut = isCut;
    }

    /** Leaves the subroutines alone. */
    Kernel rewriteBody(Kernel kernel) {
        return kernel.withBody(region(kernel.body()));
    }

    /** Items meet only outside such a loop, so each stretch between collectives has its own. */
    @Override
    public void append(List<Stmt> stmts) {
        for (int i = 0; i < stmts.size() && ir.isReachable(); ) {
            int end = i;
            for (int last = i; last < stmts.size() && (last == i || end > i); last++) {
                List<Stmt> one = List.of(stmts.get(last));
                if (Collective.isIn(one)) {
                    break;
                }
                end = Regions.any(one, isCut) ? last + 1 : end;
            }
            if (end > i + 1 || (end == i + 1 && needsLoop(stmts.get(i)))) {
                new Pieces(stmts.subList(i, end), isCut)
                        .append(ir, this::value, this::label, this::callee)
                        .forEach((temp, value) -> bind(List.of(temp), List.of(value)));
                i = end;
            } else {
                stmt(stmts.get(i++));
            }
        }
    }

    /** Whether a statement has cuts that do not all lie in one of its regions. */
    private boolean needsLoop(Stmt stmt) {
        return stmt instanceof Invoke call
                ? Regions.any(call.callee().body(), isCut)
                : stmt.regions().stream()
                                .filter(inner -> Regions.any(inner, isCut))
                                .count()
                        > 1;
    }
}
