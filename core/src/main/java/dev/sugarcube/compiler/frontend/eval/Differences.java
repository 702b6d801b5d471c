package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Subtracts ints, and finds the differences that are the same for all items, such as {@code (i + 1) * width - i * width}. The
 * length of such a window can size a local array. Ints wrap, so multiplying out is exact.
 */
final class Differences {
    private static final int MAX_DEPTH = 4;
    private static final Constant ONE = Constant.of(1);

    /** A value times a scalar. Either may be one. */
    private record Term(Value value, Value scalar) {}

    private final Map<Term, Integer> factors = new LinkedHashMap<>();
    private boolean hasVaryingTerms;

    private Differences() {}

    static Value of(Builder ir, Value left, Value right) {
        Differences sum = new Differences();
        sum.add(left, ONE, 1, MAX_DEPTH);
        sum.add(right, ONE, -1, MAX_DEPTH);
        sum.factors.values().removeIf(factor -> factor == 0);
        if (!sum.hasVaryingTerms || sum.factors.keySet().stream().anyMatch(term -> varies(term.value))) {
            return ir.binary(BinaryOp.SUBTRACT, left, right);
        }
        Value total = Constant.of(0);
        for (var entry : sum.factors.entrySet()) {
            Value term = ir.binary(BinaryOp.MULTIPLY, entry.getKey().value, entry.getKey().scalar);
            total = ir.binary(BinaryOp.ADD, total, ir.binary(BinaryOp.MULTIPLY, term, entry.getValue()));
        }
        return total;
    }

    private static boolean varies(Value value) {
        return !(value instanceof Constant || value instanceof Scalar);
    }

    private void add(Value value, Value scalar, int factor, int depth) {
        if (depth > 0 && value.definition() instanceof Binary(var op, var left, var right)) {
            if (op == BinaryOp.ADD || op == BinaryOp.SUBTRACT) {
                add(left, scalar, factor, depth - 1);
                add(right, scalar, op == BinaryOp.ADD ? factor : -factor, depth - 1);
                return;
            }
            if (op == BinaryOp.MULTIPLY
                    && (addProduct(left, right, scalar, factor, depth)
                            || addProduct(right, left, scalar, factor, depth))) {
                return;
            }
        }
        hasVaryingTerms |= varies(value);
        if (value instanceof Constant constant) {
            factors.merge(new Term(ONE, scalar), factor * (int) constant.bits(), Integer::sum);
        } else {
            factors.merge(new Term(value, scalar), factor, Integer::sum);
        }
    }

    private boolean addProduct(Value value, Value multiplier, Value scalar, int factor, int depth) {
        if (multiplier instanceof Constant constant) {
            add(value, scalar, factor * (int) constant.bits(), depth - 1);
            return true;
        }
        if (multiplier instanceof Scalar && scalar.equals(ONE)) {
            add(value, multiplier, factor, depth - 1);
            return true;
        }
        return false;
    }
}
