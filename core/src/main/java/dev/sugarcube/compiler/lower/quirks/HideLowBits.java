package dev.sugarcube.compiler.lower.quirks;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;

/**
 * Keeps a GPU's compiler from following the lowest bit of an int back to the long that it was cut from. NVIDIA's shader
 * compiler then finds {@code ((byte) longs[i] & 1) == 0} false for 16, so such an int passes through a zero that it does not know.
 */
final class HideLowBits extends Rewriter {
    private HideLowBits() {}

    static Kernel apply(Kernel kernel) {
        return kernel.computes(HideLowBits::isLowBitOfLong) ? new HideLowBits().rewrite(kernel) : kernel;
    }

    @Override
    protected Value expr(Expr expr) {
        return ir.emit(
                isLowBitOfLong(expr) ? expr.map(operand -> isCutFromLong(operand) ? ir.hide(operand) : operand) : expr);
    }

    private static boolean isLowBitOfLong(Expr expr) {
        return expr instanceof Binary(var op, var left, var right)
                && op == BinaryOp.AND
                && right.equals(Constant.of(1))
                && isCutFromLong(left);
    }

    /** A cast to a byte, a short or a char adds shifts or a mask. */
    private static boolean isCutFromLong(Value value) {
        return switch (value.definition()) {
            case Convert(var _, var operand) -> operand.type() == Type.I64;
            case Binary(var op, var left, Constant _) -> (op.isShift() || op == BinaryOp.AND) && isCutFromLong(left);
            case null, default -> false;
        };
    }
}
