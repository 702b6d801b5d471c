package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Value;

/** An integer as a base plus a constant offset. A constant has a base of zero. */
public record BaseOffset(Value base, long displacement) {
    /** So small that no sum of two of them wraps. */
    private static final long MAX_DISPLACEMENT = 1 << 29;

    public static BaseOffset of(Value value) {
        BaseOffset inner = new BaseOffset(value, 0);
        if (value instanceof Constant constant) {
            inner = new BaseOffset(Constant.zero(value.type()), constant.bits());
        } else if (value.definition() instanceof Binary(var op, var left, Constant right)
                && (op == BinaryOp.ADD || op == BinaryOp.SUBTRACT)) {
            BaseOffset rest = of(left);
            inner = new BaseOffset(rest.base, rest.displacement + (op == BinaryOp.ADD ? right.bits() : -right.bits()));
        }
        boolean isSmall = inner.displacement > -MAX_DISPLACEMENT && inner.displacement < MAX_DISPLACEMENT;
        return isSmall ? inner : new BaseOffset(value, 0);
    }
}
