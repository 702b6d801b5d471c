package dev.sugarcube.compiler.emit.wgsl;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;

/**
 * For targets that reject a constant divisor of zero or a constant index out of range, even where it cannot be reached.
 * Either lies behind a check that fails, or in an unchecked kernel, so any harmless value will do.
 */
final class ReplaceBadConstants extends Rewriter {
    private ReplaceBadConstants() {}

    static Kernel apply(Kernel kernel) {
        return kernel.has(ReplaceBadConstants::isBad) ? new ReplaceBadConstants().rewrite(kernel) : kernel;
    }

    private static boolean isBad(Stmt stmt) {
        if (stmt instanceof Stmt.Let let && let.expr() instanceof Binary binary) {
            return dividesByZero(binary);
        }
        Access access = Access.of(stmt);
        return access != null
                && access.memory() instanceof LocalArray array
                && !within(array, access.index()).equals(access.index());
    }

    private static boolean dividesByZero(Binary binary) {
        return binary.op().isDivision()
                && binary.right() instanceof Constant right
                && right.type().isInteger()
                && right.bits() == 0;
    }

    @Override
    protected Value expr(Expr expr) {
        return switch (expr) {
            case Binary binary when dividesByZero(binary) -> binary.left();
            case Load(LocalArray array, var index) -> ir.load(array, within(array, index));
            case Atomic(var op, LocalArray array, var index, var values) ->
                ir.emit(new Atomic(op, array, within(array, index), values));
            default -> ir.emit(expr);
        };
    }

    @Override
    protected void stmt(Stmt stmt) {
        switch (stmt) {
            case Store(LocalArray array, var index, var value, var site) ->
                ir.add(new Store(array, within(array, value(index)), value(value), site));
            case LoadWide(var results, LocalArray array, var index) ->
                ir.add(new LoadWide(fresh(results), array, within(array, value(index))));
            case StoreWide(LocalArray array, var index, var stored) ->
                ir.add(new StoreWide(array, within(array, value(index)), values(stored)));
            default -> super.stmt(stmt);
        }
    }

    private static Value within(LocalArray array, Value index) {
        return index instanceof Constant known && (known.bits() < 0 || known.bits() >= array.length())
                ? Constant.of(0)
                : index;
    }
}
