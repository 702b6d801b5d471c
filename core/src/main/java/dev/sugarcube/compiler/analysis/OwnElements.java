package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Value;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Proves that the items of a plane read only their own elements of a tensor, whose last axis is the plane's columns and
 * whose other axes count its rows. Indices are compared as sums of multiples of positions and of their quotients.
 */
public final class OwnElements {
    /** Where a tensor lies in a buffer, which may start after it does. */
    public record Placement(long offset, List<Integer> sizes, List<Integer> strides) {
        public StridedSet elements() {
            StridedSet elements = StridedSet.of(offset);
            for (int axis = 0; axis < sizes.size(); axis++) {
                elements = elements.plus(StridedSet.multiples(strides.get(axis), 0, sizes.get(axis) - 1L));
            }
            return elements;
        }
    }

    private record Quotient(Sum dividend, long divisor) {}

    /** A term is a coordinate, a {@link Quotient}, or a value of which nothing is known. */
    private record Sum(long constant, Map<Object, Long> factors) {
        static Sum of(long constant) {
            return new Sum(constant, Map.of());
        }

        static Sum ofTerm(Object term) {
            return new Sum(0, Map.of(term, 1L));
        }

        Sum plus(Sum other, long factor) {
            Map<Object, Long> sum = new HashMap<>(factors);
            other.factors.forEach((term, own) -> sum.merge(term, own * factor, Long::sum));
            sum.values().removeIf(own -> own == 0);
            return new Sum(constant + other.constant * factor, sum);
        }

        Sum over(long divisor) {
            if (factors.isEmpty() || divisor == 1) {
                return new Sum(constant / divisor, factors);
            }
            Object only = factors.keySet().iterator().next();
            return only instanceof Quotient(var dividend, var first) && equals(ofTerm(only))
                    ? ofTerm(new Quotient(dividend, first * divisor))
                    : ofTerm(new Quotient(this, divisor));
        }
    }

    private final Function<Value, Interval> intervals;
    private final long[] scalars;
    private final Map<Value, Sum> sums = new HashMap<>();

    private OwnElements(Function<Value, Interval> intervals, long[] scalars) {
        this.intervals = intervals;
        this.scalars = scalars;
    }

    /** Whether each read of the buffer is of the item's own element, or else of none of the tensor's. */
    public static boolean areAllRead(Kernel kernel, long[] scalars, Buffer buffer, Placement tensor) {
        StridedSet elements = tensor.elements();
        IdentityHashMap<Stmt, Boolean> verdicts = new IdentityHashMap<>();
        Ranges.visit(ExposeIndices.apply(kernel, scalars), scalars, (stmt, intervals) -> {
            Access access = Access.of(stmt);
            if (access != null && access.reads() && access.memory().equals(buffer)) {
                OwnElements proof = new OwnElements(intervals, scalars);
                verdicts.put(
                        stmt,
                        !Touches.indices(access.index(), intervals).mayMeet(elements)
                                || proof.sumOf(access.index()).equals(proof.ownIndex(tensor)));
            }
        });
        return !verdicts.containsValue(false);
    }

    private Sum ownIndex(Placement tensor) {
        int last = tensor.sizes().size() - 1;
        Sum index = Sum.of(tensor.offset())
                .plus(position(Coordinate.COLUMN), tensor.strides().get(last));
        Sum rest = position(Coordinate.ROW);
        long count = scalars[Scalar.HEIGHT.index()];
        for (int axis = last - 1; axis >= 0; axis--) {
            int size = tensor.sizes().get(axis);
            count /= size;
            Sum outer = count == 1 ? Sum.of(0) : rest.over(size);
            index = index.plus(rest.plus(outer, -size), tensor.strides().get(axis));
            rest = outer;
        }
        return index;
    }

    private Sum position(Coordinate coordinate) {
        Scalar size = coordinate == Coordinate.ROW ? Scalar.HEIGHT : Scalar.WIDTH;
        return scalars[size.index()] == 1 ? Sum.of(0) : Sum.ofTerm(coordinate);
    }

    private Sum sumOf(Value value) {
        Sum sum = sums.get(value);
        if (sum == null) {
            sum = expand(value);
            sums.put(value, sum);
        }
        return sum;
    }

    private Sum expand(Value value) {
        Expr definition = value.definition();
        if (definition instanceof Position(var coordinate)) {
            return position(coordinate);
        }
        if (definition == null && intervals.apply(value).isPoint()) {
            return Sum.of(intervals.apply(value).low());
        }
        if (definition instanceof Convert(var type, var operand)
                && operand.type().isInteger()
                && Interval.all(type).contains(intervals.apply(operand))) {
            return sumOf(operand);
        }
        // What may have wrapped is no longer the sum of its terms.
        return definition instanceof Binary(var op, var left, var right)
                        && !intervals
                                .apply(left)
                                .apply(op, intervals.apply(right), value.type())
                                .equals(Interval.all(value.type()))
                ? combine(value, op, left, right)
                : Sum.ofTerm(value);
    }

    private Sum combine(Value value, BinaryOp op, Value left, Value right) {
        Interval first = intervals.apply(left);
        Interval second = intervals.apply(right);
        Sum a = sumOf(left);
        Sum b = sumOf(right);
        boolean isKnown = b.factors().isEmpty();
        long power = 1L << (b.constant() & (value.type().bits() - 1));
        long divisor = switch (op) {
            case SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> power;
            case AND -> Long.bitCount(b.constant() + 1) == 1 ? b.constant() + 1 : 0;
            default -> b.constant();
        };
        boolean divides = isKnown && divisor > 0 && divisor <= Integer.MAX_VALUE && first.low() >= 0;
        Sum quotient = !divides || first.high() < divisor ? Sum.of(0) : a.over(divisor);
        Sum unknown = Sum.ofTerm(value);
        return switch (op) {
            case ADD -> a.plus(b, 1);
            case SUBTRACT -> a.plus(b, -1);
            case MULTIPLY ->
                isKnown
                        ? Sum.of(0).plus(a, b.constant())
                        : a.factors().isEmpty() ? Sum.of(0).plus(b, a.constant()) : unknown;
            case SHIFT_LEFT -> isKnown ? Sum.of(0).plus(a, power) : unknown;
            case DIVIDE, DIVIDE_UNSIGNED, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> divides ? quotient : unknown;
            case REMAINDER, REMAINDER_UNSIGNED, AND -> divides ? a.plus(quotient, -divisor) : unknown;
            case MIN -> first.high() <= second.low() ? a : second.high() <= first.low() ? b : unknown;
            case MAX -> first.low() >= second.high() ? a : second.low() >= first.high() ? b : unknown;
            case OR, XOR -> unknown;
        };
    }
}
