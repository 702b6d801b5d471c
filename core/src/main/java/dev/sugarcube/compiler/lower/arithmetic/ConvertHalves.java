package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.frontend.Routines;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.ir.build.Routine;
import dev.sugarcube.routines.math.Halves;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Converts halves by the GPU's instructions where those are exact, and elsewhere with integers. */
public final class ConvertHalves extends Rewriter {
    private final boolean isNative;

    private final Predicate<Buffer> changes;

    /** What wide loads have read of buffers that the kernel leaves alone. No driver can know more of it. */
    private final Set<Value> inputs = new HashSet<>();

    private ConvertHalves(boolean isNative, Predicate<Buffer> changes) {
        this.changes = changes;
        this.isNative = isNative;
    }

    public static Kernel apply(Kernel kernel, Arithmetic arithmetic) {
        return isNeededIn(kernel)
                ? new ConvertHalves(arithmetic.exactHalves(), kernel.changingBuffers()).rewrite(kernel)
                : kernel;
    }

    static boolean isNeededIn(Kernel kernel) {
        return kernel.computes(
                        expr -> expr instanceof Call call && call.function().convertsHalves())
                || kernel.has(ConvertHalves::packs);
    }

    private static boolean packs(Stmt stmt) {
        return stmt instanceof TileStep step && step.op() == TileOp.PACK;
    }

    /** Rounds two floats to one word of a tile. */
    private void pack(TileStep step) {
        Value low = value(step.operands().get(1));
        Value high = value(step.operands().get(2));
        if (isNative) {
            List<Value> operands = List.of(step.operands().getFirst(), hidden(low), hidden(high));
            ir.add(new TileStep(TileOp.PACK, fresh(step.results()), List.of(), operands, step.site()));
            return;
        }
        Value lower = ir.binary(BinaryOp.AND, expr(new Call(MathFunction.TO_HALF, List.of(low))), Constant.of(0xFFFF));
        Value upper = ir.binary(
                BinaryOp.SHIFT_LEFT, expr(new Call(MathFunction.TO_HALF, List.of(high))), Constant.of(Short.SIZE));
        bind(step.results(), List.of(ir.binary(BinaryOp.OR, lower, upper)));
    }

    /** A driver that saw the operand could fold it by other rules, or take a round trip for nothing. */
    private Value hidden(Value operand) {
        return ir.bitcast(operand.type(), ir.hide(ir.bitsOf(operand)));
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (packs(stmt)) {
            pack((TileStep) stmt);
            return;
        }
        super.stmt(stmt);
        if (stmt instanceof Stmt.LoadWide(var results, Buffer buffer, var _) && !changes.test(buffer)) {
            inputs.addAll(values(results));
        }
    }

    @Override
    protected Value expr(Expr expr) {
        if (!(expr instanceof Call(var function, var operands))
                || !function.convertsHalves()
                || operands.getFirst() instanceof Constant) {
            return ir.emit(expr);
        }
        Value operand = operands.getFirst();
        if (isNative && inputs.contains(operand)) {
            return ir.emit(expr);
        }
        if (isNative) {
            return ir.emit(new Call(function, List.of(hidden(operand))));
        }
        Routine routine = Routines.of(Halves.class, function.javaName(), Type.I32, 1);
        return ir.bitcast(expr.type(), new Rewriter(ir).inline(routine, List.of(ir.bitsOf(operand))));
    }
}
