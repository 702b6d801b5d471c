package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import java.util.function.LongBinaryOperator;

/** The integers from {@code low} to {@code high}, both included. A boolean is zero or one. */
record Interval(long low, long high) {
    private static final Interval BOOLEANS = new Interval(0, 1);
    private static final Interval INTS = new Interval(Integer.MIN_VALUE, Integer.MAX_VALUE);
    private static final Interval LONGS = new Interval(Long.MIN_VALUE, Long.MAX_VALUE);

    static Interval of(long value) {
        return new Interval(value, value);
    }

    /** Every value of a type. Floats are never known any better. */
    static Interval all(Type type) {
        return type == Type.BOOL ? BOOLEANS : type == Type.I32 ? INTS : LONGS;
    }

    static Interval all(Element element) {
        return switch (element) {
            case BOOLEAN -> BOOLEANS;
            case BYTE -> new Interval(Byte.MIN_VALUE, Byte.MAX_VALUE);
            case SHORT -> new Interval(Short.MIN_VALUE, Short.MAX_VALUE);
            case CHAR -> new Interval(0, Character.MAX_VALUE);
            case INT, LONG, FLOAT, DOUBLE -> all(element.type());
        };
    }

    boolean isEmpty() {
        return low > high;
    }

    boolean isPoint() {
        return low == high;
    }

    boolean contains(Interval other) {
        return low <= other.low && other.high <= high;
    }

    Interval join(Interval other) {
        return new Interval(Math.min(low, other.low), Math.max(high, other.high));
    }

    Interval meet(Interval other) {
        return new Interval(Math.max(low, other.low), Math.min(high, other.high));
    }

    /** This interval if it fits the type; else the operation may have wrapped, and any value is possible. */
    Interval wrapped(Type type) {
        return all(type).contains(this) ? this : all(type);
    }

    /** The results of an integer or boolean operation. */
    Interval apply(BinaryOp op, Interval right, Type type) {
        try {
            return unwrapped(op, right, type).wrapped(type);
        } catch (ArithmeticException overflow) {
            return all(type);
        }
    }

    private Interval unwrapped(BinaryOp op, Interval right, Type type) {
        Interval unknown = all(type);
        boolean bothNatural = low >= 0 && right.low >= 0;
        int distance = (int) right.low & (type.bits() - 1);
        return switch (op) {
            case ADD -> new Interval(Math.addExact(low, right.low), Math.addExact(high, right.high));
            case SUBTRACT -> new Interval(Math.subtractExact(low, right.high), Math.subtractExact(high, right.low));
            case MULTIPLY -> corners(right, Math::multiplyExact);
            case DIVIDE -> right.low > 0 || right.high < 0 ? corners(right, Math::divideExact) : unknown;
            case REMAINDER -> {
                long most = Math.max(Math.max(Math.absExact(right.low), Math.absExact(right.high)) - 1, 0);
                yield new Interval(Math.max(Math.min(low, 0), -most), Math.min(Math.max(high, 0), most));
            }
            case DIVIDE_UNSIGNED -> bothNatural ? unwrapped(BinaryOp.DIVIDE, right, type) : unknown;
            case REMAINDER_UNSIGNED -> right.low > 0 ? new Interval(0, right.high - 1) : unknown;
            case MIN -> new Interval(Math.min(low, right.low), Math.min(high, right.high));
            case MAX -> new Interval(Math.max(low, right.low), Math.max(high, right.high));
            case AND -> {
                Interval byLeft = low >= 0 ? new Interval(0, high) : unknown;
                yield right.low >= 0 ? byLeft.meet(new Interval(0, right.high)) : byLeft;
            }
            case OR, XOR -> bothNatural ? new Interval(0, onesUpTo(high | right.high)) : unknown;
            case SHIFT_LEFT ->
                right.isPoint() && distance < 63 ? corners(of(1L << distance), Math::multiplyExact) : unknown;
            case SHIFT_RIGHT -> right.isPoint() ? new Interval(low >> distance, high >> distance) : join(of(0));
            case SHIFT_RIGHT_UNSIGNED -> {
                if (low >= 0) {
                    yield unwrapped(BinaryOp.SHIFT_RIGHT, right, type);
                }
                yield right.isPoint() && distance > 0 ? new Interval(0, unknown.high >> (distance - 1)) : unknown;
            }
        };
    }

    private static long onesUpTo(long natural) {
        return natural == 0 ? 0 : -1L >>> Long.numberOfLeadingZeros(natural);
    }

    /** For an operation that is monotonic in each operand. */
    private Interval corners(Interval right, LongBinaryOperator op) {
        return of(op.applyAsLong(low, right.low))
                .join(of(op.applyAsLong(low, right.high)))
                .join(of(op.applyAsLong(high, right.low)))
                .join(of(op.applyAsLong(high, right.high)));
    }

    /** A part of this interval that has all its values which stand in the relation to some value of the other. */
    Interval where(Relation relation, Interval other) {
        Interval none = new Interval(1, 0);
        return switch (relation) {
            case EQUAL -> meet(other);
            case NOT_EQUAL -> {
                if (!other.isPoint()) {
                    yield this;
                }
                yield equals(other)
                        ? none
                        : new Interval(low == other.low ? low + 1 : low, high == other.low ? high - 1 : high);
            }
            case LESS -> low >= other.high ? none : new Interval(low, Math.min(high, other.high - 1));
            case LESS_OR_EQUAL -> new Interval(low, Math.min(high, other.high));
            case GREATER -> high <= other.low ? none : new Interval(Math.max(low, other.low + 1), high);
            case GREATER_OR_EQUAL -> new Interval(Math.max(low, other.low), high);
            case UNSIGNED_LESS -> other.low >= 0 ? meet(new Interval(0, other.high - 1)) : this;
            case UNSIGNED_GREATER_OR_EQUAL ->
                low >= 0 && other.low >= 0 ? where(Relation.GREATER_OR_EQUAL, other) : this;
        };
    }
}
