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
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.ConstantFolder;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.ir.build.Underflow;
import dev.sugarcube.compiler.lower.calls.InlineCalls;
import dev.sugarcube.routines.math.DoubleExponentials;
import dev.sugarcube.routines.math.DoubleLogarithms;
import dev.sugarcube.routines.math.DoubleTrigonometry;
import dev.sugarcube.routines.math.ExactDouble;
import dev.sugarcube.routines.math.ExactFloat;
import dev.sugarcube.routines.math.FusedDouble;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Replaces the float operations that a GPU lacks, or rounds otherwise than Java, by routines written in Java. */
public final class InlineMath extends Rewriter {
    /**
     * What a target has.
     *
     * @param hasDoubles and longs
     * @param dividesModerately whether it has a short way of its own to do what {@link FusedDouble} does
     */
    public record Means(boolean hasDoubles, boolean dividesModerately) {}

    /** In statements. A routine of this size is always inlined. */
    private static final int MAX_SMALL = 40;

    /** What the copies of a larger one may add. A call costs little beside arithmetic on doubles, and more beside that on floats. */
    private static final int ALLOWANCE_FOR_DOUBLES = 800;

    private static final int ALLOWANCE_FOR_FLOATS = 6000;

    /** A routine's (float) Math.sqrt(x) leaves an unused root of a double behind, which a GPU may not have. */
    private static final Map<List<Object>, Subroutine> LIVE_PARTS = new ConcurrentHashMap<>();

    /** The routines that are called, each with its own math replaced. */
    private final Map<Subroutine, Subroutine> lowered;

    private final Arithmetic arithmetic;
    private final Means means;

    private InlineMath(Builder ir, Arithmetic arithmetic, Means means, Map<Subroutine, Subroutine> lowered) {
        super(ir);
        this.lowered = lowered;
        this.arithmetic = arithmetic;
        this.means = means;
    }

    public static Kernel apply(Kernel kernel, Arithmetic arithmetic, Means means) {
        Map<Subroutine, Subroutine> lowered = new HashMap<>();
        Kernel calling = new InlineMath(new Builder(), arithmetic, means, lowered).rewrite(kernel);
        Set<Subroutine> routines = Set.copyOf(lowered.values());
        return InlineCalls.ofRoutines(calling, callee -> routines.contains(callee) ? allowance(callee) : -1);
    }

    private static int allowance(Subroutine routine) {
        return routine.results().getFirst().type() == Type.F64 ? ALLOWANCE_FOR_DOUBLES : ALLOWANCE_FOR_FLOATS;
    }

    @Override
    protected Subroutine callee(Subroutine input) {
        // What the kernel called before has been rewritten already.
        Subroutine known = lowered.getOrDefault(input, super.callee(input));
        if (known.equals(input)) {
            known = new InlineMath(new Builder(), arithmetic, means, lowered).subroutine(livePart(input));
            lowered.put(input, known);
        }
        return known;
    }

    private Subroutine livePart(Subroutine routine) {
        return LIVE_PARTS.computeIfAbsent(
                List.of(routine, arithmetic), _ -> GuardSubnormals.apply(DeadCode.remove(routine), arithmetic));
    }

    @Override
    protected Value expr(Expr expr) {
        Constant folded = ConstantFolder.fold(expr);
        if (folded != null || !expr.type().isFloat()) {
            return ir.emit(expr);
        }
        boolean fuses = expr.type() == Type.F32 ? arithmetic.fusesFloats() : arithmetic.fusesDoubles();
        if (!fuses && Underflow.isStepOfProduct(expr, ir.site())) {
            return ir.emit(new Call(MathFunction.HARDWARE_MULTIPLY_ADD, expr.operands()));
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
            case FMA ->
                fused ? ir.emit(expr) : call(ExactFloat.class, means.hasDoubles() ? "fmaByDouble" : "fmaByInts", expr);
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
        if (!(expr instanceof Call call)) {
            return ir.emit(expr);
        }
        MathFunction function = call.function();
        return switch (function) {
            case SQRT, HARDWARE_SQRT, HARDWARE_DIVIDE -> {
                if (function.isHardware() && arithmetic.fusesDoubles() && !means.dividesModerately()) {
                    yield call(FusedDouble.class, function.javaName(), expr);
                }
                yield exact ? ir.emit(expr) : call(ExactDouble.class, function.javaName(), expr);
            }
            case HARDWARE_MULTIPLY_ADD -> ir.emit(expr);
            case FMA -> arithmetic.fusesDoubles() ? ir.emit(expr) : call(ExactDouble.class, "fma", expr);
            case SIN, COS, TAN, ASIN, ACOS, ATAN, ATAN2 -> call(DoubleTrigonometry.class, function.javaName(), expr);
            case EXP, EXPM1, POW, SINH, COSH, TANH -> call(DoubleExponentials.class, function.javaName(), expr);
            case LOG, LOG10, LOG1P -> call(DoubleLogarithms.class, function.javaName(), expr);
            default -> call(StrictMath.class, function.javaName(), expr);
        };
    }

    private Value call(Class<?> owner, String name, Expr expr) {
        Subroutine routine =
                Routines.function(owner, name, expr.type(), expr.operands().size());
        return (Regions.size(livePart(routine).body()) <= MAX_SMALL
                        ? new InlineMath(ir, arithmetic, means, lowered).inline(livePart(routine), expr.operands())
                        : ir.call(callee(routine), expr.operands()))
                .getFirst();
    }
}
