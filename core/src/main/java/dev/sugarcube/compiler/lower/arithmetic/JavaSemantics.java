package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.function.Predicate;

/** Rewrites for the operands on which a GPU's instructions are undefined or differ from Java. */
public final class JavaSemantics extends Rewriter {
    private final Predicate<Expr> isExact;

    private JavaSemantics(Predicate<Expr> isExact) {
        this.isExact = isExact;
    }

    /** Leaves alone the expressions for which the target promises Java's answer. */
    public static Kernel apply(Kernel kernel, Predicate<Expr> isExact) {
        return new JavaSemantics(isExact).rewrite(kernel);
    }

    @Override
    protected Value expr(Expr expr) {
        if (isExact.test(expr)) {
            return ir.emit(expr);
        }
        boolean isFloat = expr.type().isFloat();
        return switch (expr) {
            case Binary division when division.op().isUnsignedDivision() -> ir.emit(division);
            case Binary shift when shift.op().isShift() -> maskShiftDistance(shift);
            case Binary(var op, var left, var right)
            when op.isDivision() && !isFloat -> op == BinaryOp.DIVIDE ? divide(left, right) : remainder(left, right);
            case Binary(var op, var left, var right) when op == BinaryOp.DIVIDE -> divideFloats(left, right);
            case Binary extremum
            when isFloat && (extremum.op() == BinaryOp.MIN || extremum.op() == BinaryOp.MAX) -> extremum(extremum);
            case Unary sign when isFloat && (sign.op() == UnaryOp.NEGATE || sign.op() == UnaryOp.ABS) -> signBit(sign);
            case Convert(var type, var operand) when !isFloat && operand.type().isFloat() -> saturate(type, operand);
            default -> ir.emit(expr);
        };
    }

    /** Java wraps a shift distance to the operand's width; PTX clamps it and SPIR-V leaves it undefined. */
    private Value maskShiftDistance(Binary shift) {
        Value distance = ir.binary(BinaryOp.AND, shift.right(), shift.type().bits() - 1);
        return ir.binary(shift.op(), shift.left(), distance);
    }

    /** The smallest integer divided by -1 overflows, which Java wraps and a GPU leaves undefined. */
    private Value divide(Value left, Value right) {
        Value negates = ir.compare(Relation.EQUAL, right, new Constant(right.type(), -1));
        Value quotient = ir.binary(BinaryOp.DIVIDE, left, ir.select(negates, new Constant(right.type(), 1), right));
        return ir.select(negates, ir.unary(UnaryOp.NEGATE, left), quotient);
    }

    /** Vulkan promises nothing for a divisor of zero, and lavapipe gives garbage when it can see one. */
    private Value divideFloats(Value left, Value right) {
        Type type = left.type();
        Constant infinity = Constant.ofFloat(type, Double.POSITIVE_INFINITY);
        Value reciprocalOfZero = ir.bitcast(
                type,
                ir.binary(
                        BinaryOp.OR,
                        ir.binary(BinaryOp.AND, ir.bitsOf(right), 1L << (type.bits() - 1)),
                        infinity.bits()));
        return ir.select(
                ir.compare(Relation.EQUAL, right, Constant.zero(type)),
                ir.binary(BinaryOp.MULTIPLY, left, reciprocalOfZero),
                ir.binary(BinaryOp.DIVIDE, type == Type.F64 ? hidden(left) : left, right));
    }

    /** A driver may fold {@code 0 / x} to zero, as Mesa does. Exact floats are divided by a routine. */
    private Value hidden(Value dividend) {
        return ir.bitcast(Type.F64, ir.hide(ir.bitsOf(dividend)));
    }

    /** Vulkan leaves the remainder of a negative operand undefined. */
    private Value remainder(Value left, Value right) {
        return ir.binary(BinaryOp.SUBTRACT, left, ir.binary(BinaryOp.MULTIPLY, divide(left, right), right));
    }

    /** In Java a NaN wins, and a negative zero is less than a positive one. */
    private Value extremum(Binary extremum) {
        Value left = extremum.left();
        Value right = extremum.right();
        Value beyond =
                ir.compare(extremum.op() == BinaryOp.MIN ? Relation.LESS : Relation.GREATER, order(left), order(right));
        Value leftWins = ir.binary(BinaryOp.OR, isNaN(left), ir.binary(BinaryOp.AND, beyond, ir.not(isNaN(right))));
        return ir.select(leftWins, left, right);
    }

    /** An integer that sorts as the float does. */
    private Value order(Value value) {
        Value sign =
                ir.binary(BinaryOp.SHIFT_RIGHT, ir.bitsOf(value), value.type().bits() - 1);
        return ir.binary(BinaryOp.XOR, ir.bitsOf(value), ir.binary(BinaryOp.SHIFT_RIGHT_UNSIGNED, sign, 1));
    }

    /** A GPU may negate by subtracting from zero, which loses the sign of a zero. */
    private Value signBit(Unary unary) {
        long sign = 1L << (unary.type().bits() - 1);
        Value bits = ir.bitsOf(unary.operand());
        return ir.bitcast(
                unary.type(),
                unary.op() == UnaryOp.ABS ? ir.binary(BinaryOp.AND, bits, ~sign) : ir.binary(BinaryOp.XOR, bits, sign));
    }

    /** Java takes the nearest integer of the type, and zero for a NaN. */
    private Value saturate(Type type, Value operand) {
        long least = -1L << (type.bits() - 1);
        Value tooHigh =
                ir.compare(Relation.GREATER_OR_EQUAL, operand, Constant.ofFloat(operand.type(), -(double) least));
        Value inRange = ir.compare(Relation.GREATER, operand, Constant.ofFloat(operand.type(), (double) least));
        Value outside = ir.select(isNaN(operand), Constant.zero(type), new Constant(type, least));
        return ir.select(tooHigh, new Constant(type, ~least), ir.select(inRange, ir.convert(type, operand), outside));
    }

    private Value isNaN(Value value) {
        return ir.compare(Relation.NOT_EQUAL, value, value);
    }
}
