package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.frontend.Routines;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.ir.build.Routine;
import dev.sugarcube.routines.math.Halves;
import java.util.List;

/** Converts halves by the GPU's instructions where those are exact, and elsewhere with integers. */
public final class ConvertHalves extends Rewriter {
    private final boolean isNative;

    private ConvertHalves(boolean isNative) {
        this.isNative = isNative;
    }

    public static Kernel apply(Kernel kernel, Arithmetic arithmetic) {
        boolean hasAny = kernel.computes(
                expr -> expr instanceof Call call && call.function().convertsHalves());
        return hasAny ? new ConvertHalves(arithmetic.exactHalves()).rewrite(kernel) : kernel;
    }

    @Override
    protected Value expr(Expr expr) {
        if (!(expr instanceof Call(var function, var operands))
                || !function.convertsHalves()
                || operands.getFirst() instanceof Constant) {
            return ir.emit(expr);
        }
        Value operand = operands.getFirst();
        if (isNative) {
            // A driver that saw the operand could fold it by other rules, or take a round trip for nothing.
            Value hidden = ir.hide(ir.bitsOf(operand));
            return ir.emit(new Call(function, List.of(ir.bitcast(operand.type(), hidden))));
        }
        Routine routine = Routines.of(Halves.class, function.javaName(), Type.I32, 1);
        return ir.bitcast(expr.type(), new Rewriter(ir).inline(routine, List.of(ir.bitsOf(operand))));
    }
}
