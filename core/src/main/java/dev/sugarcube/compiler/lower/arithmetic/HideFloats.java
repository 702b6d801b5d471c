package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Bitcast;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.ir.build.Underflow;
import java.util.List;

/**
 * For targets that cannot forbid fast math. A driver's compiler may fuse {@code a * b + c}, reorder {@code (x + c) - c}
 * or take {@code x - x} for zero only if it sees where the operands come from. So each operand's bits pass through an
 * exclusive or with a zero that is known only at launch, and NaNs are found by integer tests.
 *
 * <p>Constants are left to the emitter, which must hide them behind a third zero.
 */
public final class HideFloats extends Rewriter {
    private final Scalar zero;
    private final Scalar otherZero;

    private HideFloats(Scalar zero, Scalar otherZero) {
        this.zero = zero;
        this.otherZero = otherZero;
    }

    /** Takes two ints that are zero at every launch. */
    public static Kernel apply(Kernel kernel, Scalar zero, Scalar otherZero) {
        return new HideFloats(zero, otherZero).rewrite(kernel);
    }

    @Override
    protected Value expr(Expr expr) {
        if (expr.operands().isEmpty()
                || !expr.operands().getFirst().type().isFloat()
                || Underflow.isStepOfProduct(expr, ir.site())) {
            return ir.emit(expr);
        }
        return switch (expr) {
            case Bitcast _ -> ir.emit(expr);
            case Compare compare -> compare(compare);
            case Binary(var op, var left, var right)
            when op == BinaryOp.ADD && left.type() == Type.F32 ->
                isMultiplyAdd(right) ? add(right, left) : add(left, right);
            case Binary(var op, var left, var right)
            when op == BinaryOp.SUBTRACT || op == BinaryOp.DIVIDE -> ir.binary(op, hide(left), hideApart(right, left));
            case Call(var function, var operands)
            when function == MathFunction.HARDWARE_DIVIDE ->
                ir.emit(new Call(
                        function, List.of(hide(operands.getFirst()), hideApart(operands.get(1), operands.getFirst()))));
            case Call(var function, var operands)
            when function == MathFunction.HARDWARE_MULTIPLY_ADD || function == MathFunction.FMA ->
                ir.emit(new Call(
                        function, List.of(factor(operands.get(0)), factor(operands.get(1)), hide(operands.get(2)))));
            // Flipping the sign bit merges with the hiding of the result.
            case Call(var function, var operands)
            when function == MathFunction.HARDWARE_NEGATE ->
                ir.bitcast(Type.F32, ir.binary(BinaryOp.XOR, ir.bitsOf(operands.getFirst()), Integer.MIN_VALUE));
            default -> ir.emit(expr.map(this::hide));
        };
    }

    private Value compare(Compare compare) {
        // Magnitudes have the order of their bits, with NaNs last.
        if (compare.relation() == Relation.LESS
                && isMagnitude(compare.left())
                && compare.right() instanceof Constant bound
                && bound.asDouble() > 0) {
            return ir.compare(Relation.LESS, ir.bitsOf(compare.left()), ir.bitsOf(bound));
        }
        boolean negated = compare.relation() == Relation.NOT_EQUAL;
        Relation relation = negated ? Relation.EQUAL : compare.relation();
        Value left = hide(compare.left());
        Value holds = isNumber(left);
        if (relation != Relation.EQUAL || !compare.left().equals(compare.right())) {
            Value right = hide(compare.right());
            Value ordered = ir.binary(BinaryOp.AND, holds, isNumber(right));
            holds = ir.binary(BinaryOp.AND, ordered, ir.compare(relation, left, right));
        }
        return negated ? ir.not(holds) : holds;
    }

    private static boolean isMagnitude(Value value) {
        return value.definition() instanceof Bitcast(var _, var bits)
                && bits.definition() instanceof Binary(var op, var _, Constant mask)
                && op == BinaryOp.AND
                && mask.equals(Constant.of(Integer.MAX_VALUE));
    }

    private Value isNumber(Value value) {
        Type bits = value.type().asInteger();
        Value magnitude = ir.binary(BinaryOp.AND, ir.bitcast(bits, value), -1L >>> (Long.SIZE - bits.bits() + 1));
        Value infinity = ir.bitcast(bits, Constant.ofFloat(value.type(), Double.POSITIVE_INFINITY));
        return ir.compare(Relation.LESS_OR_EQUAL, magnitude, infinity);
    }

    /** A product with a hidden one is exact, fused or not. So a running sum takes one instruction a step, and not two. */
    private Value add(Value sum, Value term) {
        Value one = ir.bitcast(Type.F32, ir.binary(BinaryOp.XOR, otherZero, Float.floatToRawIntBits(1)));
        return ir.emit(new Call(MathFunction.HARDWARE_MULTIPLY_ADD, List.of(factor(sum), one, hide(term))));
    }

    /** Multiplying out a sum would cost a compiler an instruction, so the steps of a polynomial need no hiding. */
    private Value factor(Value value) {
        return isMultiplyAdd(value) ? value : hide(value);
    }

    private static boolean isMultiplyAdd(Value value) {
        return value.definition() instanceof Call(var function, var _)
                && (function == MathFunction.HARDWARE_MULTIPLY_ADD || function == MathFunction.FMA);
    }

    private Value hide(Value value) {
        return value instanceof Temp ? mix(value, zero) : value;
    }

    /** Also hides whether the value is the same as another. */
    private Value hideApart(Value value, Value other) {
        return value instanceof Temp || value.equals(other) ? mix(value, otherZero) : value;
    }

    private Value mix(Value value, Scalar with) {
        Type bits = value.type().asInteger();
        // Touching half of a double is enough, and takes one instruction.
        Value mask = bits == Type.I32 ? with : ir.binary(BinaryOp.AND, ir.convert(bits, with), 0xFFFF_FFFFL);
        return ir.bitcast(value.type(), ir.binary(BinaryOp.XOR, ir.bitcast(bits, value), mask));
    }
}
