package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.FloatMath;
import dev.sugarcube.compiler.frontend.Routines;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.ConstantFolder;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.ir.build.Routine;
import dev.sugarcube.routines.math.DoubleExponentials;
import dev.sugarcube.routines.math.DoubleTrigonometry;
import dev.sugarcube.routines.math.ExactDouble;
import dev.sugarcube.routines.math.ExactFloat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Replaces the float operations that a GPU lacks, or rounds otherwise than Java, by routines written in Java. */
public final class InlineMath extends Rewriter {
    /** By owner, name and type. */
    private static final Map<List<Object>, Routine> LIVE_PARTS = new ConcurrentHashMap<>();

    private final Arithmetic arithmetic;
    private final boolean hasDoubles;

    private InlineMath(Builder ir, Arithmetic arithmetic, boolean hasDoubles) {
        super(ir);
        this.arithmetic = arithmetic;
        this.hasDoubles = hasDoubles;
    }

    /** Applies the pass, for a GPU that may have both doubles and longs. */
    public static Kernel apply(Kernel kernel, Arithmetic arithmetic, boolean hasDoubles) {
        return new InlineMath(new Builder(), arithmetic, hasDoubles).rewrite(kernel);
    }

    @Override
    protected Value expr(Expr expr) {
        Constant folded = ConstantFolder.fold(expr);
        if (folded != null || !expr.type().isFloat()) {
            return ir.emit(expr);
        }
        return expr.type() == Type.F32 ? floats(expr) : doubles(expr);
    }

    private Value floats(Expr expr) {
        boolean fused = arithmetic.fusesFloats();
        if (fused && FuseDivisions.concerns(expr)) {
            return ir.emit(expr);
        }
        if (expr instanceof Binary(var op, var _, var _) && op.isDivision()) {
            return call(ExactFloat.class, op == BinaryOp.REMAINDER ? "remainder" : "divide", expr);
        }
        if (!(expr instanceof Call(var function, var _)) || function.isHardware()) {
            return ir.emit(expr);
        }
        return switch (function) {
            case FROM_HALF -> ir.emit(expr);
            case SQRT -> call(ExactFloat.class, "sqrt", expr);
            case FMA -> fused ? ir.emit(expr) : call(ExactFloat.class, hasDoubles ? "fmaByDouble" : "fmaByInts", expr);
            default -> call(FloatMath.class, function.javaName(), expr);
        };
    }

    private Value doubles(Expr expr) {
        boolean exact = arithmetic.exactDoubleDivision();
        if (expr instanceof Binary(var op, var _, var _)
                && (op == BinaryOp.REMAINDER || (op == BinaryOp.DIVIDE && !exact))) {
            return call(ExactDouble.class, op == BinaryOp.REMAINDER ? "remainder" : "divide", expr);
        }
        if (expr instanceof Unary unary && unary.op() == UnaryOp.RINT && !arithmetic.exactDoubleRint()) {
            return call(ExactDouble.class, "rint", expr);
        }
        if (!(expr instanceof Call(var function, var _)) || function.isHardware()) {
            return ir.emit(expr);
        }
        return switch (function) {
            case SQRT -> exact ? ir.emit(expr) : call(ExactDouble.class, "sqrt", expr);
            case FMA -> arithmetic.fusesDoubles() ? ir.emit(expr) : call(ExactDouble.class, "fma", expr);
            case SIN, COS, TAN, ASIN, ACOS, ATAN, ATAN2 -> call(DoubleTrigonometry.class, function.javaName(), expr);
            case EXPM1, POW, SINH, TANH -> call(DoubleExponentials.class, function.javaName(), expr);
            default -> call(StrictMath.class, function.javaName(), expr);
        };
    }

    private Value call(Class<?> owner, String name, Expr expr) {
        // A routine's (float) Math.sqrt(x) leaves an unused root of a double behind, which a GPU may not have.
        Routine routine = LIVE_PARTS.computeIfAbsent(
                List.of(owner, name, expr.type()),
                _ -> DeadCode.remove(
                        Routines.of(owner, name, expr.type(), expr.operands().size())));
        return new InlineMath(ir, arithmetic, hasDoubles).inline(routine, expr.operands());
    }
}
