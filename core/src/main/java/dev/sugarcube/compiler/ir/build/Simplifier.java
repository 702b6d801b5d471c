package dev.sugarcube.compiler.ir.build;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Bitcast;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Local algebra. Every rule keeps Java's answer to the bit, except the one that {@link #narrowed} documents. */
final class Simplifier {
    private Simplifier() {}

    /** A simpler way to the expression's value, or null if there is none. */
    static @Nullable Value simplify(Expr expr, Builder ir) {
        Constant folded = ConstantFolder.fold(expr);
        if (folded != null) {
            return folded;
        }
        return switch (expr) {
            case Unary unary -> unary(unary, ir);
            case Binary binary -> binary.type().isFloat() ? floats(binary, ir) : integers(binary, ir);
            case Compare(var relation, var left, Constant right)
            when left.definition() instanceof Select order && order.isUnsignedOrder() ->
                sign(relation, order, right, ir);
            case Compare(var relation, Temp left, var right)
            when left.equals(right) && left.type().isInteger() -> Constant.of(relation.holds(0, 0));
            case Compare(var relation, var left, var right) -> {
                Value a = asFloat(left);
                Value b = asFloat(right);
                yield a == null || b == null ? null : ir.compare(relation, a, b);
            }
            case Select select -> select(select);
            case Convert convert -> convert(convert, ir);
            case Bitcast(var type, var operand) when operand.type() == type -> operand;
            case Bitcast(var type, var operand)
            when operand.definition() instanceof Bitcast inner -> ir.bitcast(type, inner.operand());
            default -> null;
        };
    }

    /** Tests the result of {@code compareUnsigned} by one comparison of its operands. */
    private static Value sign(Relation relation, Select order, Constant bound, Builder ir) {
        Compare compared = (Compare) requireNonNull(order.test().definition());
        boolean ifLess = relation.holds(-1, bound.bits());
        boolean ifEqual = relation.holds(0, bound.bits());
        boolean ifGreater = relation.holds(1, bound.bits());
        if (ifLess == ifGreater) {
            return ifLess == ifEqual
                    ? Constant.of(ifEqual)
                    : ir.compare(ifEqual ? Relation.EQUAL : Relation.NOT_EQUAL, compared.left(), compared.right());
        }
        Relation unsigned = ifEqual ? Relation.UNSIGNED_GREATER_OR_EQUAL : Relation.UNSIGNED_LESS;
        return ifLess == ifEqual
                ? ir.compare(unsigned, /* left= */ compared.right(), /* right= */ compared.left())
                : ir.compare(unsigned, compared.left(), compared.right());
    }

    private static @Nullable Value unary(Unary unary, Builder ir) {
        Expr inner = unary.operand().definition();
        if (unary.op() == UnaryOp.NOT) {
            if (inner instanceof Unary not) {
                return not.operand();
            }
            return inner instanceof Compare(var relation, var left, var right)
                            && (!left.type().isFloat() || relation == Relation.EQUAL || relation == Relation.NOT_EQUAL)
                    ? ir.compare(relation.negated(), left, right)
                    : null;
        }
        // Math.floor and its kin exist only for doubles, which a kernel on floats should not need.
        Value asFloat = asFloat(unary.operand());
        return asFloat == null ? null : ir.convert(Type.F64, ir.unary(unary.op(), asFloat));
    }

    private static @Nullable Value integers(Binary binary, Builder ir) {
        BinaryOp op = binary.op();
        Value left = binary.left();
        boolean commutes = op.isLogic() || op == BinaryOp.ADD || op == BinaryOp.MULTIPLY;
        if (commutes && left instanceof Constant) {
            return ir.binary(op, /* left= */ binary.right(), /* right= */ left);
        }
        if (!(binary.right() instanceof Constant right)) {
            return null;
        }
        long ones = left.type() == Type.BOOL ? 1 : -1;
        long bits = right.bits();
        return switch (op) {
            case ADD, SUBTRACT, XOR, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> bits == 0 ? left : null;
            case MULTIPLY -> bits == 1 ? left : bits == 0 ? right : null;
            case DIVIDE, DIVIDE_UNSIGNED -> bits == 1 ? left : null;
            case AND -> bits == ones ? left : (bits & possibleBits(left)) == 0 ? Constant.zero(left.type()) : null;
            case OR -> bits == 0 ? left : bits == ones ? right : null;
            case REMAINDER, REMAINDER_UNSIGNED, MIN, MAX -> null;
        };
    }

    /** A product with a constant has that one's trailing zeros. */
    private static long possibleBits(Value value) {
        return value.definition() instanceof Binary(var op, var _, Constant factor) && op == BinaryOp.MULTIPLY
                ? -Long.lowestOneBit(factor.bits())
                : -1;
    }

    private static @Nullable Value floats(Binary binary, Builder ir) {
        if (binary.op() == BinaryOp.DIVIDE && binary.right() instanceof Constant divisor) {
            double magnitude = Math.abs(divisor.asDouble());
            int exponent = Math.getExponent(magnitude);
            if (Math.abs(exponent) < Float.MAX_EXPONENT && magnitude == Math.scalb(1.0, exponent)) {
                Constant reciprocal = Constant.ofFloat(divisor.type(), 1 / divisor.asDouble());
                return ir.binary(BinaryOp.MULTIPLY, binary.left(), reciprocal);
            }
        }
        return null;
    }

    private static @Nullable Value select(Select select) {
        Value test = select.test();
        if (test instanceof Constant known) {
            return known.bits() != 0 ? select.ifTrue() : select.ifFalse();
        }
        if (select.ifTrue().equals(select.ifFalse())) {
            return select.ifTrue();
        }
        return null;
    }

    private static @Nullable Value convert(Convert convert, Builder ir) {
        Value operand = convert.operand();
        if (operand.type() == convert.type()) {
            return operand;
        }
        Value asFloat = asFloat(operand);
        if (asFloat != null) {
            return ir.convert(convert.type(), asFloat);
        }
        if (operand.type() == Type.I64
                && operand.definition() instanceof Convert(var _, var narrow)
                && narrow.type() == Type.I32) {
            return ir.convert(convert.type(), narrow);
        }
        return convert.type() == Type.F32 && operand.type() == Type.F64 ? narrowed(operand, ir) : null;
    }

    /** Computes {@code (float) Math.exp(f)} and its kin in float: exactly for a square root, else within two ulp. */
    private static @Nullable Value narrowed(Value wide, Builder ir) {
        if (!(wide.definition() instanceof Call(var function, var operands))
                || function == MathFunction.FMA
                || function.isHardware()) {
            return null;
        }
        List<Value> floats = new ArrayList<>();
        for (Value operand : operands) {
            Value asFloat = asFloat(operand);
            if (asFloat == null) {
                return null;
            }
            floats.add(asFloat);
        }
        return ir.emit(new Call(function, floats));
    }

    /** The float that a double is known to equal, or null. */
    private static @Nullable Value asFloat(Value value) {
        if (value.type() != Type.F64) {
            return null;
        }
        if (value instanceof Constant constant) {
            float narrow = (float) constant.asDouble();
            return Double.compare(narrow, constant.asDouble()) == 0 ? Constant.of(narrow) : null;
        }
        return value.definition() instanceof Convert(var _, var operand) && operand.type() == Type.F32 ? operand : null;
    }
}
