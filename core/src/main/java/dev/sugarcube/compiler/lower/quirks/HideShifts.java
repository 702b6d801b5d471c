package dev.sugarcube.compiler.lower.quirks;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps a GPU's compiler from fusing a sum with the upper half of a product, which is also what it makes of a shift to
 * the right. NVIDIA's takes two such instructions under one condition for the same although they add different numbers,
 * and drops the second: {@code if (c) h = 31 * h + (x >> 24)} in a loop loses most of its iterations. So whatever may become
 * one passes through a zero that the compiler does not know, on its way to a sum or to where it might meet one.
 */
final class HideShifts extends Rewriter {
    /** The last of each word is taken out by a shift. */
    private final Set<Value> narrowLanes = new HashSet<>();

    private HideShifts() {}

    static Kernel apply(Kernel kernel) {
        return new HideShifts().rewrite(kernel);
    }

    @Override
    protected Value expr(Expr expr) {
        if (expr instanceof Binary or && mayBecomeSum(or)) {
            return ir.emit(or.map(operand -> isUpperHalf(operand) ? ir.hide(operand) : operand));
        }
        boolean adds = expr instanceof Binary(var op, var _, var _) && (op == BinaryOp.ADD || op == BinaryOp.SUBTRACT);
        return ir.emit(expr.type().isInteger() && (adds || expr instanceof Select) ? expr.map(this::guarded) : expr);
    }

    /** The compiler adds words that share no bits, as in {@code h << 8 | x >>> 24}. A rotation has its own instruction. */
    private static boolean mayBecomeSum(Binary binary) {
        boolean rotates = binary.left().definition() instanceof Binary first
                && binary.right().definition() instanceof Binary second
                && first.op().isShift()
                && second.op().isShift()
                && first.left().equals(second.left());
        return binary.op() == BinaryOp.OR && !(binary.right() instanceof Constant) && !rotates;
    }

    @Override
    protected void stmt(Stmt stmt) {
        switch (stmt) {
            case Assign(var variable, var value) -> ir.assign(variable, guarded(value(value)));
            // Such an array may become registers.
            case Store(LocalArray array, var index, var value, var site)
            when array.isPrivate() -> ir.add(new Store(array, value(index), guarded(value(value)), site));
            case Break(var label, var results) -> ir.add(new Break(label(label), guarded(results)));
            case Continue(var label, var next) -> ir.add(new Continue(label(label), guarded(next)));
            case LoadWide load
            when load.memory().element().bytes() < Integer.BYTES -> {
                super.stmt(load);
                narrowLanes.addAll(values(load.results()));
            }
            default -> super.stmt(stmt);
        }
    }

    private List<Value> guarded(List<Value> inputs) {
        return values(inputs).stream().map(this::guarded).toList();
    }

    private Value guarded(Value value) {
        return isUpperHalf(value) || fillsUpperHalf(value) ? ir.hide(value) : value;
    }

    private boolean isUpperHalf(Value value) {
        if (!value.type().isInteger()) {
            return false;
        }
        return switch (value.definition()) {
            case Binary(var op, var left, Constant right) ->
                switch (op) {
                    case SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED, DIVIDE, DIVIDE_UNSIGNED -> true;
                    // The compiler drops a mask that keeps all that is left, as in x >>> 24 & 0xFF.
                    case AND -> isUpperHalf(left) && (bitsLeftIn(left) & ~right.bits()) == 0;
                    default -> false;
                };
            case Convert(var _, var operand) -> isUpperHalf(operand);
            case null, default -> narrowLanes.contains(value);
        };
    }

    /** The places at which shifts to the right and masks have left some of a word, copies of its sign aside. */
    private static long bitsLeftIn(Value value) {
        long all = -1L >>> (Long.SIZE - value.type().bits());
        if (!(value.definition() instanceof Binary(var op, var left, Constant right))) {
            return all;
        }
        return switch (op) {
            case SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> bitsLeftIn(left) >>> right.bits();
            case AND -> bitsLeftIn(left) & right.bits();
            default -> all;
        };
    }

    /** Whether a long puts the other term of that instruction in its place, alone or joined to a lower half. */
    private static boolean fillsUpperHalf(Value value) {
        if (value.definition() instanceof Binary(var op, var left, var right)
                && (op == BinaryOp.OR || op == BinaryOp.XOR)) {
            return isShiftedUp(left) || isShiftedUp(right);
        }
        return isShiftedUp(value);
    }

    private static boolean isShiftedUp(Value value) {
        return value.type() == Type.I64
                && value.definition() instanceof Binary(var op, var _, Constant right)
                && ((op == BinaryOp.SHIFT_LEFT && right.bits() >= Integer.SIZE)
                        || (op == BinaryOp.MULTIPLY && (int) right.bits() == 0));
    }
}
