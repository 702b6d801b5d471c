package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.frontend.Routines;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.lower.calls.InlineCalls;
import dev.sugarcube.routines.math.ExactLong;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Replaces the operations on longs that {@link LongPair} lacks. {@link JavaSemantics} has left no signed remainder. */
final class InlineLongRoutines extends Rewriter {
    /** In statements, for the copies of one routine. */
    private static final int ALLOWANCE = 800;

    private final Set<Subroutine> called = new HashSet<>();

    private InlineLongRoutines() {}

    static Kernel apply(Kernel kernel) {
        InlineLongRoutines pass = new InlineLongRoutines();
        return InlineCalls.ofRoutines(pass.rewrite(kernel), callee -> pass.called.contains(callee) ? ALLOWANCE : -1);
    }

    @Override
    protected Value expr(Expr expr) {
        return switch (expr) {
            case Binary(var op, var left, var _)
            when op.isDivision() && left.type() == Type.I64 ->
                call(
                        switch (op) {
                            case DIVIDE_UNSIGNED -> "divideUnsigned";
                            case REMAINDER_UNSIGNED -> "remainderUnsigned";
                            default -> "divide";
                        },
                        expr.operands());
            case Convert(var type, var operand)
            when type == Type.F32 && operand.type() == Type.I64 ->
                ir.bitcast(Type.F32, ir.convert(Type.I32, call("toFloatBits", List.of(operand))));
            case Convert(var type, var operand)
            when type == Type.I64 && operand.type() == Type.F32 ->
                call("ofFloatBits", List.of(ir.convert(Type.I64, ir.bitsOf(operand))));
            default -> ir.emit(expr);
        };
    }

    private Value call(String name, List<Value> arguments) {
        Subroutine routine = Routines.function(ExactLong.class, name, Type.I64, arguments.size());
        called.add(routine);
        return ir.call(routine, arguments).getFirst();
    }
}
