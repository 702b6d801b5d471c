package dev.sugarcube.compiler.emit.jvm.blocks;

import static dev.sugarcube.compiler.ir.BinaryOp.AND;
import static dev.sugarcube.compiler.ir.BinaryOp.MULTIPLY;
import static dev.sugarcube.compiler.ir.BinaryOp.OR;
import static dev.sugarcube.compiler.ir.BinaryOp.SHIFT_RIGHT;
import static dev.sugarcube.compiler.ir.BinaryOp.SUBTRACT;
import static dev.sugarcube.compiler.ir.BinaryOp.XOR;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;

/** Comparisons and selects as arithmetic on bits. HotSpot vectorises no loop that has either. */
record BitSelects(Builder ir) {
    /** Takes and gives integers of one type. */
    Value select(Value mask, Value ifSet, Value ifClear) {
        Value wide = ir.convert(ifSet.type(), mask);
        return ir.binary(XOR, ir.binary(AND, ir.binary(XOR, ifSet, ifClear), wide), ifClear);
    }

    Value mask(Relation relation, Value a, Value b) {
        return ir.convert(Type.I32, a.type().isFloat() ? floats(relation, a, b) : integers(relation, a, b));
    }

    private Value integers(Relation relation, Value a, Value b) {
        return switch (relation) {
            case NOT_EQUAL -> {
                Value different = ir.binary(XOR, a, b);
                yield sign(ir.binary(OR, different, ir.unary(UnaryOp.NEGATE, different)));
            }
            // The difference cannot overflow where the signs agree.
            case LESS -> sign(select(sign(ir.binary(XOR, a, b)), a, ir.binary(SUBTRACT, a, b)));
            case UNSIGNED_LESS -> sign(select(sign(ir.binary(XOR, a, b)), b, ir.binary(SUBTRACT, a, b)));
            case GREATER -> integers(Relation.LESS, /* a= */ b, /* b= */ a);
            case EQUAL, LESS_OR_EQUAL, GREATER_OR_EQUAL, UNSIGNED_GREATER_OR_EQUAL ->
                not(integers(relation.negated(), a, b));
        };
    }

    private Value floats(Relation relation, Value a, Value b) {
        return switch (relation) {
            case LESS -> less(a, b);
            case GREATER -> floats(Relation.LESS, /* a= */ b, /* b= */ a);
            case LESS_OR_EQUAL ->
                isModerate(b)
                        ? less(a, neighbour(b, 1))
                        : isModerate(a)
                                ? less(neighbour(a, -1), b)
                                : ir.binary(
                                        AND,
                                        not(less(/* a= */ b, /* b= */ a)),
                                        ir.binary(AND, isNumber(a), isNumber(b)));
            case GREATER_OR_EQUAL -> floats(Relation.LESS_OR_EQUAL, /* a= */ b, /* b= */ a);
            case EQUAL -> ir.binary(AND, floats(Relation.LESS_OR_EQUAL, a, b), floats(Relation.GREATER_OR_EQUAL, a, b));
            case NOT_EQUAL -> not(floats(Relation.EQUAL, a, b));
            case UNSIGNED_LESS, UNSIGNED_GREATER_OR_EQUAL -> throw new IllegalArgumentException("Floats have signs");
        };
    }

    /**
     * Scales the difference from a moderate bound until it is at least one, unless it is zero, and casts it to an int. That is
     * zero for NaN. Reading the bits would end a sweep, but without such a bound most casts overflow, which is slow.
     */
    private Value less(Value a, Value b) {
        Type type = a.type();
        if (!((isModerate(a) ? a : b) instanceof Constant bound && isModerate(bound))) {
            return isPositive(a instanceof Constant zero && zero.asDouble() == 0 ? b : ir.binary(SUBTRACT, b, a));
        }
        int precision = type == Type.F32 ? Float.PRECISION : Double.PRECISION;
        Constant scale = Constant.ofFloat(type, Math.scalb(1.0, precision - Math.getExponent(bound.asDouble())));
        return sign(ir.convert(Type.I32, ir.binary(MULTIPLY, ir.binary(SUBTRACT, a, b), scale)));
    }

    /** False for NaN, which is also the difference of equal infinities. */
    private Value isPositive(Value number) {
        Value below = ir.plus(ir.bitsOf(number), -1);
        long infinity =
                Constant.ofFloat(number.type(), Double.POSITIVE_INFINITY).bits();
        return ir.convert(Type.I32, sign(ir.binary(AND, not(below), ir.plus(below, -infinity))));
    }

    private Value isNumber(Value value) {
        return less(Constant.ofFloat(value.type(), -1), ir.unary(UnaryOp.ABS, value));
    }

    private static boolean isModerate(Value value) {
        return value instanceof Constant constant && Math.abs(Math.getExponent(constant.asDouble())) < 64;
    }

    private static Value neighbour(Value moderate, int direction) {
        Constant constant = (Constant) moderate;
        return new Constant(constant.type(), constant.bits() + (constant.asDouble() < 0 ? -direction : direction));
    }

    private Value sign(Value integer) {
        return ir.binary(SHIFT_RIGHT, integer, integer.type().bits() - 1);
    }

    private Value not(Value integer) {
        return ir.binary(XOR, integer, -1);
    }
}
