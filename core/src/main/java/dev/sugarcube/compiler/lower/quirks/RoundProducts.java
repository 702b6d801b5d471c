package dev.sugarcube.compiler.lower.quirks;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.List;

/**
 * For Metal, whose safe math keeps IEEE 754's rules but still fuses a product with the sum that follows. Each product of
 * floats, which are all that Metal has, becomes {@code fma(a, b, -0f)}: that has the same bits, costs as much, and
 * cannot be fused again. The zero is known only at launch, or the compiler would make a product of it once more.
 */
final class RoundProducts extends Rewriter {
    private RoundProducts() {}

    static Kernel apply(Kernel kernel) {
        return new RoundProducts().rewrite(kernel);
    }

    @Override
    protected Value expr(Expr expr) {
        if (expr instanceof Binary(var op, var left, var right) && op == BinaryOp.MULTIPLY && expr.type() == Type.F32) {
            Value negativeZero = ir.bitcast(Type.F32, ir.hide(Constant.of(Integer.MIN_VALUE)));
            return ir.emit(new Call(MathFunction.HARDWARE_MULTIPLY_ADD, List.of(left, right, negativeZero)));
        }
        return ir.emit(expr);
    }
}
