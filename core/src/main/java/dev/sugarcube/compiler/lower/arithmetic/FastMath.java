package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.frontend.Routines;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.ConstantFolder;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.routines.math.Approximations;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Gives up Java's bits for speed in operations on floats: fuses them, and takes the GPU's approximate instructions. */
public final class FastMath extends Rewriter {
    private static final Map<MathFunction, MathFunction> INSTRUCTIONS =
            Map.of(MathFunction.SQRT, MathFunction.HARDWARE_SQRT, MathFunction.FMA, MathFunction.HARDWARE_MULTIPLY_ADD);
    private static final Set<MathFunction> APPROXIMATED = EnumSet.of(
            MathFunction.EXP,
            MathFunction.LOG,
            MathFunction.LOG10,
            MathFunction.POW,
            MathFunction.HYPOT,
            MathFunction.SIN,
            MathFunction.COS,
            MathFunction.TAN,
            MathFunction.TANH);

    private FastMath() {}

    public static Kernel apply(Kernel kernel) {
        return DeadCode.remove(new FastMath().rewrite(kernel));
    }

    /** Whether nothing is left afterwards that a driver's own fast math would break: no double, and no exact routine or code. */
    public static boolean coversAll(Kernel kernel) {
        return !kernel.has(stmt -> stmt instanceof Stmt.Let(var _, var expr, var site)
                && (staysExact(expr) || (site.isExact() && takesFloats(expr))));
    }

    /** Whether, beyond that, nothing relies on how the device was measured to round. */
    public static boolean takesAnyRounding(Kernel kernel) {
        return coversAll(kernel) && !ConvertHalves.isNeededIn(kernel);
    }

    private static boolean takesFloats(Expr expr) {
        return expr.operands().stream().anyMatch(operand -> operand.type().isFloat());
    }

    private static boolean staysExact(Expr expr) {
        if (expr.type() == Type.F64 || expr.operands().stream().anyMatch(operand -> operand.type() == Type.F64)) {
            return true;
        }
        return switch (expr) {
            case Binary binary -> binary.type().isFloat() && binary.op() == BinaryOp.REMAINDER;
            case Call(var function, var _) ->
                !(function.isHardware()
                        || function.convertsHalves()
                        || function.isByteDot()
                        || INSTRUCTIONS.containsKey(function)
                        || APPROXIMATED.contains(function));
            default -> false;
        };
    }

    @Override
    protected Value expr(Expr expr) {
        if (expr.type() != Type.F32 || ir.site().isExact() || ConstantFolder.fold(expr) != null) {
            return ir.emit(expr);
        }
        return switch (expr) {
            case Unary(var op, var operand) when op == UnaryOp.NEGATE -> negate(operand);
            case Binary binary -> binary(binary);
            case Call(var function, var operands)
            when function == MathFunction.POW && operands.getFirst().equals(Constant.of(2f)) ->
                call(MathFunction.HARDWARE_EXP2, operands.getLast());
            case Call(var function, var operands)
            when APPROXIMATED.contains(function) ->
                new Rewriter(ir)
                        .inline(
                                Routines.of(Approximations.class, function.javaName(), Type.F32, function.arity()),
                                operands);
            case Call(var function, var operands) ->
                ir.emit(new Call(INSTRUCTIONS.getOrDefault(function, function), operands));
            default -> ir.emit(expr);
        };
    }

    private Value binary(Binary binary) {
        Value left = binary.left();
        Value right = binary.right();
        return switch (binary.op()) {
            case DIVIDE -> divide(left, right);
            case MIN -> call(MathFunction.HARDWARE_MIN, left, right);
            case MAX -> call(MathFunction.HARDWARE_MAX, left, right);
            case ADD, SUBTRACT -> fuse(binary);
            default -> ir.emit(binary);
        };
    }

    private Value divide(Value dividend, Value divisor) {
        if (divisor.definition() instanceof Call(var function, var operands)
                && function == MathFunction.HARDWARE_SQRT) {
            Value inverse = call(MathFunction.HARDWARE_INVERSE_SQRT, operands.getFirst());
            return dividend.equals(Constant.of(1f)) ? inverse : ir.binary(BinaryOp.MULTIPLY, dividend, inverse);
        }
        return call(MathFunction.HARDWARE_DIVIDE, dividend, divisor);
    }

    private Value fuse(Binary sum) {
        UnaryOperator<Value> signed = sum.op() == BinaryOp.SUBTRACT ? this::negate : UnaryOperator.identity();
        if (sum.right().definition() instanceof Binary(var op, var a, var b) && op == BinaryOp.MULTIPLY) {
            return call(MathFunction.HARDWARE_MULTIPLY_ADD, signed.apply(a), b, sum.left());
        }
        if (sum.left().definition() instanceof Binary(var op, var a, var b) && op == BinaryOp.MULTIPLY) {
            return call(MathFunction.HARDWARE_MULTIPLY_ADD, a, b, signed.apply(sum.right()));
        }
        return ir.emit(sum);
    }

    private Value negate(Value value) {
        return call(MathFunction.HARDWARE_NEGATE, value);
    }

    private Value call(MathFunction function, Value... operands) {
        return ir.emit(new Call(function, List.of(operands)));
    }
}
