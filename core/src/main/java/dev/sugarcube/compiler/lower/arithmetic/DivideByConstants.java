package dev.sugarcube.compiler.lower.arithmetic;

import static java.math.BigInteger.ONE;

import dev.sugarcube.compiler.analysis.Signs;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.math.BigInteger;

/**
 * Divides integers by constants with products and shifts, after Granlund and Montgomery. PTX's assembler leaves that to
 * the compiler before it, and takes some twenty instructions even to divide by four.
 */
public final class DivideByConstants extends Rewriter {
    private static final long LOW_HALF = 0xFFFF_FFFFL;

    public static Kernel apply(Kernel kernel) {
        return kernel.computes(DivideByConstants::concerns) ? new DivideByConstants().rewrite(kernel) : kernel;
    }

    private static boolean concerns(Expr expr) {
        return expr instanceof Binary(var op, var _, Constant divisor)
                && op.isDivision()
                && divisor.type().isInteger()
                && divisor.bits() != 0;
    }

    @Override
    protected Value expr(Expr expr) {
        if (!concerns(expr) || !(expr instanceof Binary(var op, var dividend, Constant divisor))) {
            return ir.emit(expr);
        }
        Value quotient = op.isUnsignedDivision() ? unsigned(dividend, divisor) : signed(dividend, divisor);
        return op == BinaryOp.DIVIDE || op == BinaryOp.DIVIDE_UNSIGNED
                ? quotient
                : ir.binary(BinaryOp.SUBTRACT, dividend, ir.binary(BinaryOp.MULTIPLY, quotient, divisor));
    }

    private Value signed(Value dividend, Constant divisor) {
        int width = dividend.type().bits();
        BigInteger magnitude = BigInteger.valueOf(divisor.bits()).abs();
        int log = ceilingLog(magnitude);
        Value sign = Signs.isNeverNegative(dividend)
                ? Constant.zero(dividend.type())
                : ir.binary(BinaryOp.SHIFT_RIGHT, dividend, width - 1);
        Value quotient;
        if (magnitude.bitCount() == 1) {
            Value bias = ir.binary(BinaryOp.AND, sign, magnitude.longValue() - 1);
            quotient = ir.binary(BinaryOp.SHIFT_RIGHT, ir.binary(BinaryOp.ADD, dividend, bias), log);
        } else {
            long factor = ONE.shiftLeft(width + log - 1).divide(magnitude).longValue() + 1;
            Value scaled = ir.binary(BinaryOp.ADD, upperProduct(dividend, factor, true), dividend);
            quotient = ir.binary(BinaryOp.SUBTRACT, ir.binary(BinaryOp.SHIFT_RIGHT, scaled, log - 1), sign);
        }
        return divisor.bits() < 0 ? ir.unary(UnaryOp.NEGATE, quotient) : quotient;
    }

    private Value unsigned(Value dividend, Constant divisor) {
        int width = dividend.type().bits();
        BigInteger magnitude = BigInteger.valueOf(divisor.bits()).mod(ONE.shiftLeft(width));
        int log = ceilingLog(magnitude);
        if (magnitude.bitCount() == 1) {
            return ir.binary(BinaryOp.SHIFT_RIGHT_UNSIGNED, dividend, log);
        }
        long factor = ONE.shiftLeft(width + log).divide(magnitude).longValue() + 1;
        Value upper = upperProduct(dividend, factor, false);
        Value halfOfRest = ir.binary(BinaryOp.SHIFT_RIGHT_UNSIGNED, ir.binary(BinaryOp.SUBTRACT, dividend, upper), 1);
        return ir.binary(BinaryOp.SHIFT_RIGHT_UNSIGNED, ir.binary(BinaryOp.ADD, upper, halfOfRest), log - 1);
    }

    private static int ceilingLog(BigInteger number) {
        return number.subtract(ONE).bitLength();
    }

    /** The upper half of the product of an integer and as many of the factor's low bits. */
    private Value upperProduct(Value integer, long factor, boolean isSigned) {
        if (integer.type() == Type.I32) {
            long mask = isSigned ? -1 : LOW_HALF;
            Value wide = ir.binary(BinaryOp.AND, ir.convert(Type.I64, integer), mask);
            return ir.convert(Type.I32, upperHalf(ir.binary(BinaryOp.MULTIPLY, wide, (int) factor & mask), false));
        }
        long lowFactor = factor & LOW_HALF;
        long highFactor = isSigned ? factor >> Integer.SIZE : factor >>> Integer.SIZE;
        Value low = ir.binary(BinaryOp.AND, integer, LOW_HALF);
        Value high = upperHalf(integer, isSigned);
        Value first = multiplyAdd(high, lowFactor, upperHalf(ir.binary(BinaryOp.MULTIPLY, low, lowFactor), false));
        Value second = multiplyAdd(low, highFactor, ir.binary(BinaryOp.AND, first, LOW_HALF));
        return multiplyAdd(
                high, highFactor, ir.binary(BinaryOp.ADD, upperHalf(first, isSigned), upperHalf(second, isSigned)));
    }

    private Value multiplyAdd(Value integer, long factor, Value addend) {
        return ir.binary(BinaryOp.ADD, ir.binary(BinaryOp.MULTIPLY, integer, factor), addend);
    }

    private Value upperHalf(Value wide, boolean isSigned) {
        return ir.binary(isSigned ? BinaryOp.SHIFT_RIGHT : BinaryOp.SHIFT_RIGHT_UNSIGNED, wide, Integer.SIZE);
    }
}
