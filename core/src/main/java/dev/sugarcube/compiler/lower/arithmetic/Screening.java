package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Builds the test of whether a {@link Stretch} may have met a subnormal. A number is <i>coarse</i> if it is a multiple of the
 * least normal one, as zero is, and every float from 2^-103 on. Sums of coarse numbers are coarse. So only products are tested,
 * and the values that enter the stretch.
 */
final class Screening {
    private final Builder ir;
    private final Grains grains;
    private final UnaryOperator<Value> replacement;

    /** What is coarse unless the alarm has been raised. */
    private final Set<Value> screened = new HashSet<>();

    private final Map<Value, Integer> uses = new HashMap<>();

    private Value alarm = Constant.FALSE;

    /** Takes the replacement in the builder's code of each value that the grains speak of, and the code to be screened. */
    Screening(Builder ir, Grains grains, UnaryOperator<Value> replacement, List<Stmt> code) {
        this.ir = ir;
        this.grains = grains;
        this.replacement = replacement;
        code.forEach(stmt -> stmt.operands().forEach(operand -> uses.merge(operand, 1, Integer::sum)));
    }

    /** Whether a sum, a product or a fused multiply-add gives the same result on a device that flushes. */
    static boolean isNeedless(Expr expr, Grains grains) {
        List<Value> operands = expr.operands();
        Value first = operands.get(0);
        Value second = operands.get(1);
        if (!(expr instanceof Binary(var op, var _, var _))) {
            return grains.isNormal(first) && grains.isNormal(second) && isLargeAddend(operands.get(2));
        }
        return op == BinaryOp.MULTIPLY
                ? grains.isNormal(first)
                        && grains.isNormal(second)
                        && grains.least(first) + grains.least(second) >= Grains.minExponent(expr.type())
                : (grains.isCoarse(first) && grains.isCoarse(second))
                        || Grains.absorbs(first)
                        || Grains.absorbs(second);
    }

    Value alarm() {
        return alarm;
    }

    void add(Let operation) {
        Expr expr = operation.expr();
        List<Value> operands = expr.operands();
        if (expr instanceof Binary(var op, var left, var right)) {
            if (op == BinaryOp.MULTIPLY) {
                addProduct(left, right, coarseFrom(expr.type()));
            }
        } else if (operands.get(1).equals(operands.get(2))) {
            // A series may end in x (1 + p), and that sum is zero or at least half an ulp of one.
            Type type = expr.type();
            raiseIfBelow(operands.get(2), powerOfTwo(type, coarseFrom(type) + Grains.precision(type)));
            trust(operands.get(2));
        } else if (!isLargeAddend(operands.get(2))) {
            addProduct(operands.get(0), operands.get(1), unroundedCoarseFrom(expr.type()));
        }
        operands.forEach(this::addOperand);
        trust(operation.result());
    }

    void addOperand(Value operand) {
        if (!grains.isCoarse(operand) && screened.add(operand)) {
            raiseIfBelow(operand, powerOfTwo(operand.type(), coarseFrom(operand.type())));
        }
    }

    /** Takes a value that has been screened already. */
    void trust(Value value) {
        screened.add(value);
    }

    /** A product can cancel such a constant only if it is coarse itself. */
    private static boolean isLargeAddend(Value addend) {
        return addend instanceof Constant constant
                && Math.abs(constant.asDouble()) >= Math.scalb(4.0, unroundedCoarseFrom(addend.type()));
    }

    private static int coarseFrom(Type type) {
        return Grains.minExponent(type) + Grains.precision(type) - 1;
    }

    /** The same for a product that keeps all its bits. */
    private static int unroundedCoarseFrom(Type type) {
        return coarseFrom(type) + Grains.precision(type) - 1;
    }

    /**
     * One factor sets a bound for the other, which is computed once if several products share that factor. Adding the bits of two
     * magnitudes adds the exponents, each with its bias, and the fractions may carry one more.
     */
    private void addProduct(Value left, Value right, int leastExponent) {
        if (least(left) + least(right) >= leastExponent) {
            return;
        }
        Type type = left.type();
        Value shared = sharing(left) > sharing(right) ? left : right;
        Value other = sharing(left) > sharing(right) ? right : left;
        // A zero wraps round to the largest magnitude.
        Value magnitude = ir.binary(BinaryOp.AND, ir.plus(bitsOf(shared), -1), ~(1L << (type.bits() - 1)));
        Value bound = ir.binary(BinaryOp.SUBTRACT, powerOfTwo(type, leastExponent + bias(type) + 1), magnitude);
        raiseIfBelow(other, ir.binary(BinaryOp.MAX, bound, powerOfTwo(type, coarseFrom(type))));
        trust(other);
    }

    private int sharing(Value value) {
        return value instanceof Temp ? uses.getOrDefault(value, 0) : Integer.MAX_VALUE;
    }

    private int least(Value coarse) {
        return Math.max(grains.least(coarse), Grains.minExponent(coarse.type()));
    }

    /** Takes the bits of a magnitude. Doubling drops the sign, and with the subtraction that spares zero it is one instruction. */
    private void raiseIfBelow(Value value, Value bound) {
        Value doubled = ir.plus(ir.binary(BinaryOp.SHIFT_LEFT, bitsOf(value), 1), -1);
        Value isBelow = ir.compare(Relation.UNSIGNED_LESS, doubled, ir.binary(BinaryOp.SHIFT_LEFT, bound, 1));
        alarm = ir.binary(BinaryOp.OR, alarm, isBelow);
    }

    private Value bitsOf(Value value) {
        return ir.bitsOf(replacement.apply(value));
    }

    /** Its bits. */
    private static Constant powerOfTwo(Type type, int exponent) {
        return new Constant(type.asInteger(), (long) (exponent + bias(type)) << (Grains.precision(type) - 1));
    }

    private static int bias(Type type) {
        return 1 - Grains.minExponent(type);
    }
}
