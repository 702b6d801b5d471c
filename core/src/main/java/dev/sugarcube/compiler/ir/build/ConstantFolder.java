package dev.sugarcube.compiler.ir.build;

import dev.sugarcube.ByteMath;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Bitcast;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.routines.math.ErrorFunction;
import org.jspecify.annotations.Nullable;

/** Evaluates expressions over constants, exactly as Java does. */
public final class ConstantFolder {
    private ConstantFolder() {}

    /** The expression's value, or null if it is not known at compile time. */
    public static @Nullable Constant fold(Expr expr) {
        return switch (expr) {
            case Unary(var op, Constant operand) -> unary(op, operand);
            case Binary(var op, Constant left, Constant right) ->
                left.type().isFloat() ? floats(op, left, right) : integers(op, left, right.bits());
            case Compare(var relation, Constant left, Constant right) -> Constant.of(compare(relation, left, right));
            case Convert(var type, Constant operand) -> convert(type, operand);
            case Bitcast(var type, Constant operand) -> new Constant(type, operand.bits());
            case Call call when call.operands().stream().allMatch(Constant.class::isInstance) -> call(call);
            case Load(LocalArray array, Constant index)
            when index.bits() >= 0 && index.bits() < array.table().size() ->
                array.table().get((int) index.bits());
            default -> null;
        };
    }

    private static Constant unary(UnaryOp op, Constant operand) {
        Type type = operand.type();
        return switch (op) {
            case NOT -> Constant.of(operand.bits() == 0);
            case NEGATE ->
                type.isFloat() ? Constant.ofFloat(type, -operand.asDouble()) : new Constant(type, -operand.bits());
            case BIT_COUNT -> Constant.of(Integer.bitCount((int) operand.bits()));
            case LEADING_ZEROS -> Constant.of(Integer.numberOfLeadingZeros((int) operand.bits()));
            case TRAILING_ZEROS -> Constant.of(Integer.numberOfTrailingZeros((int) operand.bits()));
            case REVERSE_BITS -> Constant.of(Integer.reverse((int) operand.bits()));
            case ABS -> Constant.ofFloat(type, Math.abs(operand.asDouble()));
            case FLOOR -> Constant.ofFloat(type, Math.floor(operand.asDouble()));
            case CEIL -> Constant.ofFloat(type, Math.ceil(operand.asDouble()));
            case RINT -> Constant.ofFloat(type, Math.rint(operand.asDouble()));
        };
    }

    private static @Nullable Constant integers(BinaryOp op, Constant left, long b) {
        return op.isDivision() && b == 0 ? null : new Constant(left.type(), integers(op, left.type(), left.bits(), b));
    }

    /** Works on the bits of constants. Division by zero throws. */
    public static long integers(BinaryOp op, Type type, long a, long b) {
        long width = type == Type.I32 ? 0xFFFFFFFFL : -1;
        int distance = (int) b & (type.bits() - 1);
        long result = switch (op) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case DIVIDE -> a / b;
            case REMAINDER -> a % b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case DIVIDE_UNSIGNED -> Long.divideUnsigned(a & width, b & width);
            case REMAINDER_UNSIGNED -> Long.remainderUnsigned(a & width, b & width);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case SHIFT_LEFT -> a << distance;
            case SHIFT_RIGHT -> a >> distance;
            case SHIFT_RIGHT_UNSIGNED -> (a & width) >>> distance;
        };
        return type == Type.I32 ? (int) result : result;
    }

    /** A double has over twice a float's digits, so rounding its result again gives the float operation's result. */
    private static Constant floats(BinaryOp op, Constant left, Constant right) {
        double a = left.asDouble();
        double b = right.asDouble();
        double result = switch (op) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case DIVIDE -> a / b;
            case REMAINDER -> a % b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case DIVIDE_UNSIGNED, REMAINDER_UNSIGNED, AND, OR, XOR, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED ->
                throw new IllegalArgumentException(op + " on floats");
        };
        return Constant.ofFloat(left.type(), result);
    }

    private static boolean compare(Relation relation, Constant left, Constant right) {
        if (!left.type().isFloat()) {
            return relation.holds(left.bits(), right.bits());
        }
        double a = left.asDouble();
        double b = right.asDouble();
        if (Double.isNaN(a) || Double.isNaN(b)) {
            return relation == Relation.NOT_EQUAL;
        }
        return relation.holds(a < b ? -1 : a > b ? 1 : 0, 0);
    }

    private static Constant convert(Type type, Constant operand) {
        boolean fromFloat = operand.type().isFloat();
        return switch (type) {
            case I32 -> Constant.of(fromFloat ? (int) operand.asDouble() : (int) operand.bits());
            case I64 -> Constant.of(fromFloat ? (long) operand.asDouble() : operand.bits());
            case F32 -> Constant.of(fromFloat ? (float) operand.asDouble() : (float) operand.bits());
            case F64 -> Constant.of(fromFloat ? operand.asDouble() : (double) operand.bits());
            case BOOL -> throw new IllegalArgumentException("A cast to boolean");
        };
    }

    private static @Nullable Constant call(Call call) {
        double[] x = call.operands().stream()
                .mapToDouble(operand -> ((Constant) operand).asDouble())
                .toArray();
        if (call.function() == MathFunction.HARDWARE_MULTIPLY_ADD) {
            return null;
        }
        double result = switch (call.function()) {
            case SQRT, HARDWARE_SQRT -> Math.sqrt(x[0]);
            case FMA, HARDWARE_MULTIPLY_ADD ->
                call.type() == Type.F32
                        ? Math.fma((float) x[0], (float) x[1], (float) x[2])
                        : Math.fma(x[0], x[1], x[2]);
            case EXP -> Math.exp(x[0]);
            case EXPM1 -> Math.expm1(x[0]);
            case LOG -> Math.log(x[0]);
            case LOG10 -> Math.log10(x[0]);
            case LOG1P -> Math.log1p(x[0]);
            case POW -> Math.pow(x[0], x[1]);
            case CBRT -> Math.cbrt(x[0]);
            case HYPOT -> Math.hypot(x[0], x[1]);
            case SIN, HARDWARE_SIN -> Math.sin(x[0]);
            case COS, HARDWARE_COS -> Math.cos(x[0]);
            case TAN -> Math.tan(x[0]);
            case ASIN -> Math.asin(x[0]);
            case ACOS -> Math.acos(x[0]);
            case ATAN -> Math.atan(x[0]);
            case ATAN2 -> Math.atan2(x[0], x[1]);
            case SINH -> Math.sinh(x[0]);
            case COSH -> Math.cosh(x[0]);
            case TANH -> Math.tanh(x[0]);
            case ERF -> ErrorFunction.erf((float) x[0]);
            case FROM_HALF -> Float.float16ToFloat((short) intAt(call, 0));
            case TO_HALF -> Float.floatToFloat16((float) x[0]);
            case DOT -> ByteMath.dot(intAt(call, 0), intAt(call, 1), intAt(call, 2));
            case DOT_UNSIGNED -> ByteMath.dotUnsigned(intAt(call, 0), intAt(call, 1), intAt(call, 2));
            case DOT_MIXED -> ByteMath.dotMixed(intAt(call, 0), intAt(call, 1), intAt(call, 2));
            case HARDWARE_NEGATE -> -x[0];
            case HARDWARE_MIN -> Math.min(x[0], x[1]);
            case HARDWARE_MAX -> Math.max(x[0], x[1]);
            case HARDWARE_EXP2 -> Math.pow(2, x[0]);
            case HARDWARE_LOG2 -> Math.log(x[0]) / Math.log(2);
            case HARDWARE_DIVIDE -> x[0] / x[1];
            case HARDWARE_INVERSE_SQRT -> 1 / Math.sqrt(x[0]);
        };
        return call.type().isFloat() ? Constant.ofFloat(call.type(), result) : Constant.of((int) result);
    }

    private static int intAt(Call call, int operand) {
        return (int) ((Constant) call.operands().get(operand)).bits();
    }
}
