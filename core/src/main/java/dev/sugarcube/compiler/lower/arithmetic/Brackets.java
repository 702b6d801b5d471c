package dev.sugarcube.compiler.lower.arithmetic;

import static dev.sugarcube.compiler.ir.BinaryOp.ADD;
import static dev.sugarcube.compiler.ir.BinaryOp.DIVIDE;
import static dev.sugarcube.compiler.ir.BinaryOp.MULTIPLY;
import static dev.sugarcube.compiler.ir.BinaryOp.OR;
import static dev.sugarcube.compiler.ir.BinaryOp.SUBTRACT;
import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.Routines;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.routines.math.WideExponentials;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a float that comes from {@code Math.exp}, {@code tanh} or {@code pow} be vectorised with the JDK's own result, by
 * Ziv's method. An approximation brackets the function's double. The arithmetic that follows is done on both ends, and
 * since it is monotonic, rounding included, its results bracket Java's. If all of them give one float, so does Java.
 */
public final class Brackets {
    /**
     * A double lies between the least and the greatest of the corners, unless one of them is NaN.
     *
     * @param isPositive whether no corner has its sign set
     */
    private record Bracket(List<Value> corners, boolean isPositive) {
        Value corner(int number) {
            return corners.get(number % corners.size());
        }
    }

    /** A float, which is right in each lane where the mask is not set. */
    public record Guess(Value value, Value doubt) {}

    private static final int MAX_CORNERS = 4;
    private static final int MAX_POWER = 8;

    /** Its square is a normal double, and far more than the JDK's error in a subnormal one. */
    private static final double TINY = 0x1p-480;

    private static final Constant ERROR = Constant.of(WideExponentials.ERROR);

    private final Builder ir;
    private final Predicate<Value> isInLanes;
    private final Map<Value, Optional<Bracket>> brackets = new HashMap<>();

    /** @param isInLanes tells the values that vector instructions are to compute */
    public Brackets(Builder ir, Predicate<Value> isInLanes) {
        this.ir = ir;
        this.isInLanes = isInLanes;
    }

    /** Whether the value has a bracket. */
    public boolean approximates(Value value) {
        return of(value) != null;
    }

    /** Whether the value is a float that has a {@link #guess}. */
    public boolean settles(Value value) {
        return value.type() == Type.F32 && approximates(value);
    }

    public Guess guess(Value value) {
        Bracket bracket = requireNonNull(of(value));
        Value first = ir.convert(Type.F32, bracket.corner(0));
        Value bits = ir.bitsOf(first);
        Value isNaN = ir.binary(
                SUBTRACT,
                Constant.of(Float.floatToRawIntBits(Float.POSITIVE_INFINITY)),
                ir.binary(BinaryOp.AND, bits, Integer.MAX_VALUE));
        Value different = bracket.corners.stream()
                .skip(1)
                .map(corner -> ir.binary(BinaryOp.XOR, bits, ir.bitsOf(ir.convert(Type.F32, corner))))
                .reduce(Constant.of(0), (a, b) -> ir.binary(OR, a, b));
        Value doubt = ir.binary(OR, ir.binary(OR, different, ir.unary(UnaryOp.NEGATE, different)), isNaN);
        return new Guess(first, ir.binary(BinaryOp.SHIFT_RIGHT, doubt, Integer.SIZE - 1));
    }

    /** For a float, the bracket of the double that it is rounded from. */
    private @Nullable Bracket of(Value value) {
        Optional<Bracket> bracket = brackets.get(value);
        if (bracket == null) {
            boolean mayGain = value.type().isFloat() && isInLanes.test(value);
            bracket = Optional.ofNullable(mayGain ? derive(value) : null);
            brackets.put(value, bracket);
        }
        return bracket.orElse(null);
    }

    private @Nullable Bracket derive(Value value) {
        if (value.definition() instanceof Call(var function, var operands)) {
            return call(function, ir.convert(Type.F64, operands.getFirst()), operands.getLast());
        }
        if (value.type() == Type.F32) {
            return value.definition() instanceof Convert(var _, var wide) ? of(wide) : null;
        }
        return switch (value.definition()) {
            case Binary(var op, var left, var right)
            when approximates(left) || approximates(right) -> binary(op, orExact(left), orExact(right));
            case Unary(var op, var operand)
            when op == UnaryOp.NEGATE && approximates(operand) ->
                binary(MULTIPLY, orExact(operand), orExact(Constant.of(-1.0)));
            case Select(var test, var ifTrue, var ifFalse)
            when approximates(ifTrue) || approximates(ifFalse) -> select(test, orExact(ifTrue), orExact(ifFalse));
            case null, default -> null;
        };
    }

    private Bracket orExact(Value value) {
        Bracket bracket = of(value);
        return bracket != null
                ? bracket
                : new Bracket(List.of(value), value instanceof Constant constant && constant.asDouble() > 0);
    }

    /** A quotient is not monotonic where its divisor changes sign. */
    private @Nullable Bracket binary(BinaryOp op, Bracket left, Bracket right) {
        boolean isMonotonic = op == ADD
                || op == SUBTRACT
                || op == MULTIPLY
                || (op == DIVIDE && (right.isPositive || right.corners.size() == 1));
        if (!isMonotonic || left.corners.size() * right.corners.size() > MAX_CORNERS) {
            return null;
        }
        Set<Value> used = new HashSet<>();
        List<Value> corners = new ArrayList<>();
        for (Value a : left.corners) {
            for (Value b : right.corners) {
                corners.add(ir.binary(op, used.add(a) ? a : copyOf(a), used.add(b) ? b : copyOf(b)));
            }
        }
        return new Bracket(corners, left.isPositive && right.isPositive && op != SUBTRACT);
    }

    /** HotSpot mixes up like operations on one value as it packs them into vectors, and then leaves them scalar. */
    private Value copyOf(Value value) {
        return isInLanes.test(value) ? fma(value, Constant.of(1.0), Constant.of(-0.0)) : value;
    }

    private Bracket select(Value test, Bracket ifTrue, Bracket ifFalse) {
        return new Bracket(
                IntStream.range(0, Math.max(ifTrue.corners.size(), ifFalse.corners.size()))
                        .mapToObj(i -> ir.select(test, ifTrue.corner(i), ifFalse.corner(i)))
                        .toList(),
                ifTrue.isPositive && ifFalse.isPositive);
    }

    private @Nullable Bracket call(MathFunction function, Value argument, Value last) {
        return switch (function) {
            case EXP -> exp(orExact(argument));
            case TANH -> tanh(orExact(argument));
            case POW -> last instanceof Constant exponent ? power(argument, exponent.asDouble()) : null;
            default -> null;
        };
    }

    /** The square of {@code exp(x / 2)} overflows and underflows where the exponential does. */
    private Bracket exp(Bracket argument) {
        Value root = approximation("exp", times(argument.corner(0), 0.5));
        // The function exp(d / 2) stays under 1 + d only for a while, so a spread of 2 or more is made infinite.
        Value error = widened(ERROR, argument, spread -> times(times(spread, 0x1p1023), 0x1p-1023));
        Value low = fma(root, ir.binary(SUBTRACT, Constant.of(1.0), error), Constant.of(-TINY));
        Value high = fma(root, ir.binary(ADD, Constant.of(1.0), error), Constant.of(TINY));
        Value twice = ir.binary(ADD, low, ir.unary(UnaryOp.ABS, low));
        return new Bracket(
                List.of(ir.binary(MULTIPLY, twice, times(twice, 0.25)), ir.binary(MULTIPLY, high, high)), true);
    }

    /** Its slope is at most 1. */
    private Bracket tanh(Bracket argument) {
        Value tanh = approximation("tanh", argument.corner(0));
        if (argument.corners.size() == 1) {
            // Products keep the sign of a zero.
            return new Bracket(
                    List.of(times(tanh, 1 - WideExponentials.ERROR), times(tanh, 1 + WideExponentials.ERROR)), false);
        }
        Value error = ir.binary(MULTIPLY, ir.unary(UnaryOp.ABS, tanh), ERROR);
        return around(tanh, widened(error, argument, spread -> times(spread, 2)));
    }

    private @Nullable Bracket power(Value base, double exponent) {
        if (exponent < 2 || exponent > MAX_POWER || exponent != Math.rint(exponent) || approximates(base)) {
            return null;
        }
        Value power = base;
        for (int i = 1; i < exponent; i++) {
            power = ir.binary(MULTIPLY, power, base);
        }
        return around(power, fma(ir.unary(UnaryOp.ABS, power), Constant.of(0x1p-49), Constant.of(TINY * TINY)));
    }

    private Bracket around(Value middle, Value error) {
        return new Bracket(List.of(ir.binary(SUBTRACT, middle, error), ir.binary(ADD, middle, error)), false);
    }

    /** Adds to an error what comes of the distance between an argument's first corner and the others. */
    private Value widened(Value error, Bracket argument, UnaryOperator<Value> effect) {
        return argument.corners.stream()
                .skip(1)
                .map(corner -> ir.unary(UnaryOp.ABS, ir.binary(SUBTRACT, corner, argument.corner(0))))
                .reduce((a, b) -> ir.binary(ADD, a, b))
                .map(spread -> ir.binary(ADD, error, effect.apply(spread)))
                .orElse(error);
    }

    private Value approximation(String name, Value argument) {
        return new Rewriter(ir).inline(Routines.of(WideExponentials.class, name, Type.F64, 1), List.of(argument));
    }

    private Value times(Value value, double factor) {
        return ir.binary(MULTIPLY, value, Constant.of(factor));
    }

    private Value fma(Value a, Value b, Value c) {
        return ir.emit(new Call(MathFunction.FMA, List.of(a, b, c)));
    }
}
