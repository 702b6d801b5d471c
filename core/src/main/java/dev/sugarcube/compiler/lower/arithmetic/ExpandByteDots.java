package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.ByteMath;
import dev.sugarcube.compiler.frontend.Routines;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;

/** Replaces the dot products of bytes by their Java, for a device that has no instruction for them. */
public final class ExpandByteDots extends Rewriter {
    private ExpandByteDots() {}

    public static Kernel apply(Kernel kernel) {
        boolean hasAny = kernel.computes(
                expr -> expr instanceof Call call && call.function().isByteDot());
        return hasAny ? new ExpandByteDots().rewrite(kernel) : kernel;
    }

    @Override
    protected Value expr(Expr expr) {
        return expr instanceof Call(var function, var operands) && function.isByteDot()
                ? new Rewriter(ir)
                        .inline(Routines.of(ByteMath.class, function.javaName(), Type.I32, function.arity()), operands)
                : ir.emit(expr);
    }
}
