package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.analysis.Formula.Basic;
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
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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

        /** A launch's scalars, and then the offset and each axis's size and stride. */
        public long[] after(long[] scalars) {
            long[] numbers = Arrays.copyOf(scalars, scalars.length + 1 + 2 * sizes.size());
            numbers[scalars.length] = offset;
            for (int axis = 0; axis < sizes.size(); axis++) {
                numbers[scalars.length + 1 + 2 * axis] = sizes.get(axis);
                numbers[scalars.length + 2 + 2 * axis] = strides.get(axis);
            }
            return numbers;
        }
    }

    /** Equal ones are made only once. */
    private static final class Quotient {
        final Sum dividend;
        final Formula divisor;

        Quotient(Sum dividend, Formula divisor) {
            this.dividend = dividend;
            this.divisor = divisor;
        }
    }

    /** A term is a coordinate, a {@link Quotient}, or a value of which nothing is known. */
    private record Sum(Formula constant, Map<Object, Formula> factors) {
        static final Sum ZERO = of(Formula.ZERO);

        static Sum of(Formula constant) {
            return new Sum(constant, Map.of());
        }

        static Sum ofTerm(Object term) {
            return new Sum(Formula.ZERO, Map.of(term, ONE));
        }

        Sum plus(Sum other, Formula factor) {
            Map<Object, Formula> sum = new HashMap<>(factors);
            other.factors.forEach((term, own) -> sum.merge(term, own.times(factor), Formula::plus));
            sum.values().removeIf(own -> own.is(0));
            return new Sum(constant.plus(other.constant.times(factor)), sum);
        }

        Sum minus(Sum other, Formula factor) {
            return plus(other, Formula.ZERO.minus(factor));
        }

        boolean isSameAs(Sum other) {
            return factors.keySet().equals(other.factors.keySet())
                    && constant.isSameAs(other.constant)
                    && factors.entrySet().stream()
                            .allMatch(term -> term.getValue().isSameAs(other.factors.getOrDefault(term.getKey(), ONE)));
        }
    }

    private static final Formula ONE = Formula.of(1);

    private final Function<Value, Interval> intervals;
    private final Facts facts;
    private final Map<Value, Sum> sums = new HashMap<>();
    private final List<Quotient> quotients = new ArrayList<>();

    private OwnElements(Function<Value, Interval> intervals, Facts facts) {
        this.intervals = intervals;
        this.facts = facts;
    }

    /** Whether each read of the buffer is of the item's own element, or else of none of the tensor's. */
    public static boolean areAllRead(Kernel kernel, long[] scalars, Buffer buffer, Placement tensor) {
        StridedSet elements = tensor.elements();
        return areAllRead(
                        kernel,
                        tensor.after(scalars),
                        Facts::none,
                        buffer,
                        tensor.sizes().size(),
                        elements)
                != null;
    }

    /**
     * A condition under which each read of the buffer is of the item's own element, or null if there is no proof for
     * these numbers. They are those that {@link Placement#after} gives.
     */
    public static @Nullable Condition whenAllAreRead(Kernel kernel, long[] numbers, Buffer buffer, int rank) {
        Facts facts = areAllRead(kernel, numbers, all -> Facts.of(all, true), buffer, rank, null);
        return facts == null ? null : facts.toCondition();
    }

    /** Returns what the proof rests on, if there is one. A read may also miss the tensor's elements, if they are given. */
    private static @Nullable Facts areAllRead(
            Kernel kernel,
            long[] numbers,
            Function<long[], Facts> noFacts,
            Buffer buffer,
            int rank,
            @Nullable StridedSet elements) {
        Facts facts = noFacts.apply(numbers);
        List<Formula> placement = IntStream.range(numbers.length - 2 * rank - 1, numbers.length)
                .mapToObj(index -> facts.scalar(new Scalar(index, Type.I64)))
                .toList();
        IdentityHashMap<Stmt, Boolean> verdicts = new IdentityHashMap<>();
        Ranges.visit(ExposeIndices.apply(kernel, facts), facts, (stmt, intervals) -> {
            Access access = Access.of(stmt);
            if (access != null && access.reads() && access.memory().equals(buffer)) {
                verdicts.put(
                        stmt,
                        (elements != null
                                        && !Touches.indices(access.index(), intervals)
                                                .mayMeet(elements))
                                || new OwnElements(intervals, facts).isOwn(access.index(), placement));
            }
        });
        return verdicts.containsValue(false) ? null : facts;
    }

    /** Takes the offset, and then each axis's size and stride. */
    private boolean isOwn(Value index, List<Formula> placement) {
        try {
            Sum own = Sum.of(placement.getFirst()).plus(position(Coordinate.COLUMN), placement.getLast());
            Sum rest = position(Coordinate.ROW);
            Formula count = facts.scalar(Scalar.HEIGHT);
            for (int axis = placement.size() - 4; axis > 0; axis -= 2) {
                Formula size = placement.get(axis);
                count = count.over(size);
                Sum outer = count.is(1) ? Sum.ZERO : divide(rest, size);
                own = own.plus(rest.minus(outer, size), placement.get(axis + 1));
                rest = outer;
            }
            return sumOf(index).isSameAs(own);
        } catch (ArithmeticException overflow) {
            return false;
        }
    }

    private Sum position(Coordinate coordinate) {
        Scalar size = coordinate == Coordinate.ROW ? Scalar.HEIGHT : Scalar.WIDTH;
        return facts.scalar(size).is(1) ? Sum.ZERO : Sum.ofTerm(coordinate);
    }

    private Sum divide(Sum dividend, Formula divisor) {
        if (divisor.is(1)) {
            return dividend;
        }
        if (dividend.factors().isEmpty()) {
            return Sum.of(dividend.constant().over(divisor));
        }
        Object only = dividend.factors().keySet().iterator().next();
        if (only instanceof Quotient inner && dividend.isSameAs(Sum.ofTerm(only))) {
            return quotient(inner.dividend, inner.divisor.times(divisor));
        }
        return quotient(dividend, divisor);
    }

    private Sum quotient(Sum dividend, Formula divisor) {
        for (Quotient earlier : quotients) {
            if (earlier.divisor.isSameAs(divisor) && earlier.dividend.isSameAs(dividend)) {
                return Sum.ofTerm(earlier);
            }
        }
        quotients.add(new Quotient(dividend, divisor));
        return Sum.ofTerm(quotients.getLast());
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
        Interval interval = intervals.apply(value);
        if (definition == null ? interval.isPoint() : interval.isAlwaysPoint() && !interval.isConstant()) {
            return Sum.of(interval.from());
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
        Formula number = b.constant();
        Sum unknown = Sum.ofTerm(value);
        return switch (op) {
            case ADD -> a.plus(b, ONE);
            case SUBTRACT -> a.minus(b, ONE);
            case MULTIPLY ->
                isKnown ? Sum.ZERO.plus(a, number) : a.factors().isEmpty() ? Sum.ZERO.plus(b, a.constant()) : unknown;
            case SHIFT_LEFT -> isKnown ? Sum.ZERO.plus(a, powerOfTwo(number, value.type())) : unknown;
            case DIVIDE, DIVIDE_UNSIGNED, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED, REMAINDER, REMAINDER_UNSIGNED, AND -> {
                Formula divisor = isKnown ? divisorOf(op, number, value.type()) : Formula.ZERO;
                if (!Formula.ZERO.isBelow(divisor)
                        || !divisor.isAtMost(Formula.of(Integer.MAX_VALUE))
                        || !first.from().isNatural()) {
                    yield unknown;
                }
                Sum quotient = first.to().isBelow(divisor) ? Sum.ZERO : quotientOf(left, divisor);
                boolean isRest = op == BinaryOp.REMAINDER || op == BinaryOp.REMAINDER_UNSIGNED || op == BinaryOp.AND;
                yield isRest ? a.minus(quotient, divisor) : quotient;
            }
            case MIN -> first.to().isAtMost(second.from()) ? a : second.to().isAtMost(first.from()) ? b : unknown;
            case MAX -> second.to().isAtMost(first.from()) ? a : first.to().isAtMost(second.from()) ? b : unknown;
            case OR, XOR -> unknown;
        };
    }

    /** Takes {@code (high * divisor + low) / divisor} for {@code high}, if {@code low} is a remainder. */
    private Sum quotientOf(Value dividend, Formula divisor) {
        if (dividend.definition() instanceof Binary(var op, var multiple, var low)
                && op == BinaryOp.ADD
                && multiple.definition() instanceof Binary product
                && intervals.apply(low).from().isNatural()
                && intervals.apply(low).to().isBelow(divisor)
                && sumOf(dividend).isSameAs(sumOf(low).plus(sumOf(product.left()), divisor))) {
            return sumOf(product.left());
        }
        return divide(sumOf(dividend), divisor);
    }

    /** Zero for a mask that takes no remainder. */
    private static Formula divisorOf(BinaryOp op, Formula operand, Type type) {
        if (op == BinaryOp.AND) {
            return operand.apply(Basic.AND, operand.plus(1)).is(0) ? operand.plus(1) : Formula.ZERO;
        }
        return op.isShift() ? powerOfTwo(operand, type) : operand;
    }

    private static Formula powerOfTwo(Formula distance, Type type) {
        return ONE.apply(Basic.SHIFT_LEFT, distance.apply(Basic.AND, Formula.of(type.bits() - 1)));
    }
}
