package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.TempMap;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import java.util.List;

/** Finds how close to zero each float can come without being zero, and so which operations never meet a subnormal. */
final class Grains {
    /** A finite value is a multiple of 2^step. Unless it is zero, its magnitude is at least 2^least. */
    private record Grain(int least, int step) {
        static final Grain WHOLE = new Grain(0, 0);

        Grain or(Grain other) {
            return new Grain(Math.min(least, other.least), Math.min(step, other.step));
        }

        Grain times(Grain other) {
            return new Grain(least + other.least, step + other.step);
        }

        /** What holds once the value has been rounded to the type. */
        Grain in(Type type) {
            int rounded = Math.clamp(least, minExponent(type) - precision(type) + 1, -minExponent(type));
            int finest = Math.max(rounded, minExponent(type)) - precision(type) + 1;
            return new Grain(rounded, Math.clamp(step, finest, rounded));
        }
    }

    private static final Grain ANY = new Grain(2 * Double.MIN_EXPONENT, 2 * Double.MIN_EXPONENT);
    private static final Grain HALF = new Grain(-24, -24);

    private final TempMap<Grain> known = new TempMap<>();

    Grains(List<List<Stmt>> bodies) {
        bodies.forEach(body -> Regions.forEach(body, stmt -> {
            if (stmt instanceof Let(var result, var expr, var _) && expr.type().isFloat()) {
                known.put(result, of(expr).in(expr.type()));
            }
        }));
    }

    static int minExponent(Type type) {
        return type == Type.F32 ? Float.MIN_EXPONENT : Double.MIN_EXPONENT;
    }

    static int precision(Type type) {
        return type == Type.F32 ? Float.PRECISION : Double.PRECISION;
    }

    /** The exponent of the least magnitude, other than zero, that the value can have. */
    int least(Value value) {
        return of(value).least;
    }

    boolean isNormal(Value value) {
        return least(value) >= minExponent(value.type());
    }

    /** Whether the value is a multiple of the least normal number. No sum of such values is subnormal. */
    boolean isCoarse(Value value) {
        return of(value).step >= minExponent(value.type());
    }

    /** Whether the value is a constant so large that a subnormal added to it changes nothing. */
    static boolean absorbs(Value value) {
        return exponentOfConstant(value) > minExponent(value.type()) + precision(value.type());
    }

    private Grain of(Value value) {
        Grain grain = value instanceof Temp temp ? known.get(temp) : null;
        if (value instanceof Constant constant) {
            grain = of(constant.asDouble());
        }
        return (grain == null ? ANY : grain).in(value.type());
    }

    private static Grain of(double constant) {
        if (constant == 0 || !Double.isFinite(constant)) {
            return new Grain(Double.MAX_EXPONENT, Double.MAX_EXPONENT);
        }
        int exponent = Math.getExponent(constant);
        int zeros = Long.numberOfTrailingZeros(Double.doubleToRawLongBits(constant) | 1L << (Double.PRECISION - 1));
        return exponent < Double.MIN_EXPONENT ? ANY : new Grain(exponent, exponent - (Double.PRECISION - 1) + zeros);
    }

    private Grain of(Expr expr) {
        int bits = precision(expr.type());
        return switch (expr) {
            case Convert(var _, var operand) -> operand.type().isFloat() ? of(operand) : Grain.WHOLE;
            case Unary(var op, var operand) -> op == UnaryOp.NEGATE || op == UnaryOp.ABS ? of(operand) : Grain.WHOLE;
            case Select(var _, var ifTrue, var ifFalse) -> of(ifTrue).or(of(ifFalse));
            case Binary(var op, var left, var right) ->
                switch (op) {
                    case MIN, MAX -> of(left).or(of(right));
                    case MULTIPLY -> of(left).times(of(right));
                    case ADD, SUBTRACT ->
                        sum(of(left), right, bits).step > sum(of(right), left, bits).step
                                ? sum(of(left), right, bits)
                                : sum(of(right), left, bits);
                    default -> ANY;
                };
            case Call(var function, var operands)
            when function == MathFunction.FMA ->
                sum(of(operands.get(0)).times(of(operands.get(1))), operands.get(2), 2 * bits);
            case Call(var function, var operands)
            when function == MathFunction.SQRT -> new Grain(least(operands.getFirst()) >> 1, ANY.step);
            case Call(var function, var _) when function == MathFunction.FROM_HALF -> HALF;
            default -> ANY;
        };
    }

    /** A term of so many bits can cancel a constant only if it is about as large. */
    private Grain sum(Grain term, Value addend, int bits) {
        int step = Math.max(Math.min(term.step, of(addend).step), exponentOfConstant(addend) - bits);
        return new Grain(step, step);
    }

    /** Less than any exponent for zero, and for what is no constant. */
    private static int exponentOfConstant(Value value) {
        return value instanceof Constant constant && constant.asDouble() != 0
                ? of(constant.asDouble()).least
                : ANY.least;
    }
}
