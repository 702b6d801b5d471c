package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;

/** Makes comparisons, signs, rounding to whole numbers and casts exact for subnormals, with a few integer operations. */
record SubnormalBits(Builder ir) {
    /** The exponent of the smallest subnormal float. */
    private static final int FLOAT_STEP = -149;

    /** Whether the expression is one of those, and a subnormal can matter to it. */
    static boolean concerns(Expr expr) {
        return switch (expr) {
            // A normal number stands on the same side of a subnormal as of zero.
            case Compare compare ->
                compare.left().type().isFloat()
                        && !compare.left().equals(compare.right())
                        && !isNormalConstant(compare.left())
                        && !isNormalConstant(compare.right());
            case Unary unary -> unary.type().isFloat() && unary.op() != UnaryOp.RINT;
            case Convert convert ->
                convert.type().isFloat() && convert.operand().type().isFloat();
            default -> false;
        };
    }

    private static boolean isNormalConstant(Value value) {
        return value instanceof Constant constant
                && Math.abs(constant.asDouble()) >= minNormal(value.type()).asDouble();
    }

    private static Constant minNormal(Type type) {
        return Constant.ofFloat(type, type == Type.F32 ? Float.MIN_NORMAL : Double.MIN_NORMAL);
    }

    Value exact(Expr expr) {
        Value plain = ir.emit(expr);
        if (!concerns(expr) || plain instanceof Constant) {
            return plain;
        }
        Value operand = expr.operands().getFirst();
        if (expr instanceof Compare(var relation, var left, var right)) {
            // Flushing can only make two numbers equal that are not.
            return ir.select(
                    ir.compare(Relation.EQUAL, left, right), ir.compare(relation, rank(left), rank(right)), plain);
        }
        if (expr instanceof Unary(var op, var _) && (op == UnaryOp.NEGATE || op == UnaryOp.ABS)) {
            return changeSign(op, operand);
        }
        if (expr instanceof Unary unary) {
            boolean down = unary.op() == UnaryOp.FLOOR;
            Value whole = ir.select(
                    isNegative(operand),
                    Constant.ofFloat(operand.type(), down ? -1 : -0.0),
                    Constant.ofFloat(operand.type(), down ? 0 : 1));
            return ir.select(isSubnormal(operand), whole, plain);
        }
        return operand.type() == Type.F32 ? widen(operand, plain) : narrow(operand, plain);
    }

    /** A compiler that recognises the mask puts its own float instruction back, which flushes. */
    private Value changeSign(UnaryOp op, Value operand) {
        Type integer = operand.type().asInteger();
        long sign = 1L << (integer.bits() - 1);
        Value mask = ir.binary(BinaryOp.XOR, ir.convert(integer, Scalar.ZERO), op == UnaryOp.ABS ? ~sign : sign);
        return ir.bitcast(
                operand.type(), ir.binary(op == UnaryOp.ABS ? BinaryOp.AND : BinaryOp.XOR, ir.bitsOf(operand), mask));
    }

    private Value widen(Value operand, Value ifNormal) {
        Value steps = ir.convert(Type.F64, rank(operand));
        Value exact = ir.binary(BinaryOp.MULTIPLY, steps, Constant.of(Math.scalb(1.0, FLOAT_STEP)));
        return ir.select(isSubnormal(operand), exact, ifNormal);
    }

    private Value narrow(Value operand, Value ifNormal) {
        Value size = ir.unary(UnaryOp.ABS, operand);
        Value steps =
                ir.unary(UnaryOp.RINT, ir.binary(BinaryOp.MULTIPLY, size, Constant.of(Math.scalb(1.0, -FLOAT_STEP))));
        Value sign = ir.select(isNegative(operand), Constant.of(Integer.MIN_VALUE), Constant.of(0));
        Value exact = ir.bitcast(Type.F32, ir.binary(BinaryOp.OR, ir.convert(Type.I32, steps), sign));
        return ir.select(ir.compare(Relation.LESS, size, Constant.of((double) Float.MIN_NORMAL)), exact, ifNormal);
    }

    /** The signed number of steps from zero. */
    private Value rank(Value value) {
        return ir.select(isNegative(value), ir.unary(UnaryOp.NEGATE, magnitude(value)), magnitude(value));
    }

    private Value isSubnormal(Value value) {
        Constant largest =
                new Constant(value.type().asInteger(), minNormal(value.type()).bits() - 1);
        return ir.compare(Relation.UNSIGNED_LESS, ir.plus(magnitude(value), -1), largest);
    }

    private Value isNegative(Value value) {
        return ir.compare(
                Relation.LESS, ir.bitsOf(value), Constant.zero(value.type().asInteger()));
    }

    private Value magnitude(Value value) {
        return ir.binary(BinaryOp.AND, ir.bitsOf(value), ~(1L << (value.type().bits() - 1)));
    }
}
