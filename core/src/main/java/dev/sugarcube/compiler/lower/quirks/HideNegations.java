package dev.sugarcube.compiler.lower.quirks;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a GPU's compiler from folding an int's negation into what uses it. NVIDIA's loses the sign when it merges two
 * maxima or minima on Hopper, so that {@code max(abs(-4), 1)} is 1. It makes such maxima from comparisons too, so every
 * negation passes through a zero that it does not know.
 */
final class HideNegations extends Rewriter {
    private HideNegations() {}

    static Kernel apply(Kernel kernel) {
        return new HideNegations().rewrite(kernel);
    }

    @Override
    protected Value expr(Expr expr) {
        if (expr.type() != Type.I32) {
            return ir.emit(expr);
        }
        if (expr instanceof Binary(var op, var _, var _) && (op == BinaryOp.MIN || op == BinaryOp.MAX)) {
            // A difference becomes a negation where an unrolled loop makes its left side zero.
            return ir.emit(expr.map(operand -> isDifference(operand) ? ir.hide(operand) : operand));
        }
        Value result = ir.emit(expr);
        return isNegation(result.definition()) ? ir.hide(result) : result;
    }

    private static boolean isDifference(Value value) {
        return value.definition() instanceof Binary binary
                && binary.op() == BinaryOp.SUBTRACT
                && !(binary.right() instanceof Constant);
    }

    private static boolean isNegation(@Nullable Expr expr) {
        return expr instanceof Unary
                || (expr instanceof Binary(var op, var left, var right)
                        && ((op == BinaryOp.SUBTRACT && left.equals(Constant.of(0)))
                                || (op == BinaryOp.MULTIPLY && right.equals(Constant.of(-1)))));
    }
}
