package dev.sugarcube.compiler.lower.arithmetic;

import static dev.sugarcube.compiler.ir.BinaryOp.ADD;
import static dev.sugarcube.compiler.ir.BinaryOp.AND;
import static dev.sugarcube.compiler.ir.BinaryOp.MULTIPLY;
import static dev.sugarcube.compiler.ir.BinaryOp.OR;
import static dev.sugarcube.compiler.ir.BinaryOp.SHIFT_LEFT;
import static dev.sugarcube.compiler.ir.BinaryOp.SHIFT_RIGHT;
import static dev.sugarcube.compiler.ir.BinaryOp.SHIFT_RIGHT_UNSIGNED;
import static dev.sugarcube.compiler.ir.BinaryOp.SUBTRACT;
import static dev.sugarcube.compiler.ir.BinaryOp.XOR;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;

/** A long as two ints, and its arithmetic in instructions that every GPU defines. */
record LongPair(Value low, Value high) {
    private static final Constant ZERO = Constant.of(0);
    private static final int HALF = Short.SIZE;

    static LongPair of(long value) {
        return new LongPair(Constant.of((int) value), Constant.of((int) (value >> Integer.SIZE)));
    }

    static LongPair widen(Builder ir, Value integer) {
        return new LongPair(integer, ir.binary(SHIFT_RIGHT, integer, Integer.SIZE - 1));
    }

    static LongPair select(Builder ir, Value test, LongPair ifTrue, LongPair ifFalse) {
        return new LongPair(ir.select(test, ifTrue.low, ifFalse.low), ir.select(test, ifTrue.high, ifFalse.high));
    }

    /** Takes no division. The distance of a shift is the low half of the other operand. */
    LongPair binary(Builder ir, BinaryOp op, LongPair other) {
        return switch (op) {
            case AND, OR, XOR -> new LongPair(ir.binary(op, low, other.low), ir.binary(op, high, other.high));
            case ADD, SUBTRACT -> {
                Value sum = ir.binary(op, low, other.low);
                Value wraps = ir.compare(Relation.UNSIGNED_LESS, op == ADD ? sum : low, other.low);
                Value carry = ir.select(wraps, Constant.of(1), ZERO);
                yield new LongPair(sum, ir.binary(op, ir.binary(op, high, other.high), carry));
            }
            case MULTIPLY -> {
                Value cross =
                        ir.binary(ADD, ir.binary(MULTIPLY, low, other.high), ir.binary(MULTIPLY, high, other.low));
                yield new LongPair(
                        ir.binary(MULTIPLY, low, other.low), ir.binary(ADD, cross, multiplyHigh(ir, low, other.low)));
            }
            case MIN -> select(ir, compare(ir, Relation.LESS, other), this, other);
            case MAX -> select(ir, compare(ir, Relation.GREATER, other), this, other);
            case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> shift(ir, op, other.low);
            case DIVIDE, REMAINDER, DIVIDE_UNSIGNED, REMAINDER_UNSIGNED ->
                throw new IllegalStateException("A routine must take the place of " + op);
        };
    }

    Value compare(Builder ir, Relation relation, LongPair other) {
        Relation less = relation.isUnsigned() ? Relation.UNSIGNED_LESS : Relation.LESS;
        return switch (relation) {
            case EQUAL, NOT_EQUAL ->
                ir.compare(
                        relation,
                        ir.binary(OR, ir.binary(XOR, low, other.low), ir.binary(XOR, high, other.high)),
                        ZERO);
            case LESS, UNSIGNED_LESS -> isLess(ir, less, other);
            case GREATER_OR_EQUAL, UNSIGNED_GREATER_OR_EQUAL -> ir.not(isLess(ir, less, other));
            case GREATER -> other.isLess(ir, less, this);
            case LESS_OR_EQUAL -> ir.not(other.isLess(ir, less, this));
        };
    }

    private Value isLess(Builder ir, Relation less, LongPair other) {
        Value byLow = ir.binary(
                AND, ir.compare(Relation.EQUAL, high, other.high), ir.compare(Relation.UNSIGNED_LESS, low, other.low));
        return ir.binary(OR, ir.compare(less, high, other.high), byLow);
    }

    private LongPair shift(Builder ir, BinaryOp op, Value distance) {
        boolean isLeft = op == SHIFT_LEFT;
        Value source = isLeft ? low : high;
        Value within = ir.binary(AND, distance, Integer.SIZE - 1);
        Value shifted = ir.binary(op, source, within);
        // In two steps, since no GPU defines a shift by 32.
        BinaryOp back = isLeft ? SHIFT_RIGHT_UNSIGNED : SHIFT_LEFT;
        Value crossing = ir.binary(back, ir.binary(back, source, 1), ir.binary(XOR, within, Integer.SIZE - 1));
        Value kept = isLeft ? ir.binary(SHIFT_LEFT, high, within) : ir.binary(SHIFT_RIGHT_UNSIGNED, low, within);
        Value fill = op == SHIFT_RIGHT ? ir.binary(SHIFT_RIGHT, high, Integer.SIZE - 1) : ZERO;
        Value isFar = ir.compare(Relation.NOT_EQUAL, ir.binary(AND, distance, Integer.SIZE), ZERO);
        Value emptied = ir.select(isFar, fill, shifted);
        Value filled = ir.select(isFar, shifted, ir.binary(OR, kept, crossing));
        return isLeft ? new LongPair(emptied, filled) : new LongPair(filled, emptied);
    }

    /** The upper half of an unsigned product, from products of 16 bits. */
    private static Value multiplyHigh(Builder ir, Value left, Value right) {
        Value lowest = ir.binary(MULTIPLY, lowerBits(ir, left), lowerBits(ir, right));
        Value first = multiplyAdd(ir, upperBits(ir, left), lowerBits(ir, right), upperBits(ir, lowest));
        Value second = multiplyAdd(ir, lowerBits(ir, left), upperBits(ir, right), lowerBits(ir, first));
        Value carried = ir.binary(ADD, upperBits(ir, first), upperBits(ir, second));
        return multiplyAdd(ir, upperBits(ir, left), upperBits(ir, right), carried);
    }

    private static Value multiplyAdd(Builder ir, Value left, Value right, Value addend) {
        return ir.binary(ADD, ir.binary(MULTIPLY, left, right), addend);
    }

    private static Value lowerBits(Builder ir, Value word) {
        return ir.binary(AND, word, (1 << HALF) - 1);
    }

    private static Value upperBits(Builder ir, Value word) {
        return ir.binary(SHIFT_RIGHT_UNSIGNED, word, HALF);
    }
}
