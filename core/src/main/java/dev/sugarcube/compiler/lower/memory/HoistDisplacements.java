package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.analysis.BaseOffset;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;

/**
 * Turns a load at {@code a + (b + 1)} into one at {@code (a + b) + 1}. The columns of an item's elements of an accumulator differ
 * by constants, so the loads of a lambda that gets them then share one address, and neighbours can become one load.
 */
public final class HoistDisplacements extends Rewriter {
    private static final int MAX_DEPTH = 4;

    private HoistDisplacements() {}

    public static Kernel apply(Kernel kernel) {
        return DeadCode.remove(new HoistDisplacements().rewrite(kernel));
    }

    @Override
    protected Value expr(Expr expr) {
        if (expr instanceof Load(Buffer buffer, var index)) {
            BaseOffset parts = split(index, MAX_DEPTH);
            if (parts.displacement() != 0) {
                return ir.emit(new Load(buffer, ir.plus(parts.base(), parts.displacement())));
            }
        }
        return ir.emit(expr);
    }

    /** Sums wrap, so they may be regrouped. */
    private BaseOffset split(Value value, int depth) {
        BaseOffset outer = BaseOffset.of(value);
        if (depth == 0
                || !(outer.base().definition() instanceof Binary(var op, var left, var right))
                || op != BinaryOp.ADD) {
            return outer;
        }
        BaseOffset first = split(left, depth - 1);
        BaseOffset second = split(right, depth - 1);
        long displacement = outer.displacement() + first.displacement() + second.displacement();
        return (first.displacement() == 0 && second.displacement() == 0) || displacement != (int) displacement
                ? outer
                : new BaseOffset(ir.binary(BinaryOp.ADD, first.base(), second.base()), displacement);
    }
}
