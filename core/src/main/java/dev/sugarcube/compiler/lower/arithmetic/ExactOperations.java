package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.frontend.Routines;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.routines.math.ExactDouble;
import dev.sugarcube.routines.math.ExactFloat;
import dev.sugarcube.routines.math.TinyDoubles;
import dev.sugarcube.routines.math.TinyFloats;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Inlines the routines that give Java's arithmetic for subnormals on a device that flushes them. */
record ExactOperations(Builder ir) {
    Value divisionOrRoot(Expr ofDoubles) {
        return inline(ExactDouble.class, ofDoubles instanceof Binary ? "divide" : "sqrt", ofDoubles.operands());
    }

    /** Computes the sum, product or fused multiply-add that has the number, with one copy of each routine at most. */
    Value oneOf(List<Expr> operations, Value number) {
        boolean ofFloats = operations.getFirst().type() == Type.F32;
        if (operations.stream().anyMatch(Call.class::isInstance)) {
            List<Value> operands = pick(operations, number, ExactOperations::asFma);
            return ofFloats
                    ? inline(ExactFloat.class, "fmaByInts", operands)
                    : inline(ExactDouble.class, "fma", operands);
        }
        Class<?> owner = ofFloats ? TinyFloats.class : TinyDoubles.class;
        List<Value> operands = pick(operations, number, this::asSumOrProduct);
        List<Value> terms = operands.subList(0, 2);
        if (operands.getLast() instanceof Constant multiplies) {
            return inline(owner, multiplies.equals(Constant.TRUE) ? "multiply" : "add", terms);
        }
        return ir.select(operands.getLast(), inline(owner, "multiply", terms), inline(owner, "add", terms));
    }

    private List<Value> pick(List<Expr> operations, Value number, Function<Expr, List<Value>> operandsOf) {
        List<Value> picked = new ArrayList<>(operandsOf.apply(operations.getFirst()));
        for (int other = 1; other < operations.size(); other++) {
            Value isPicked = ir.compare(Relation.EQUAL, number, Constant.of(other));
            List<Value> operands = operandsOf.apply(operations.get(other));
            for (int i = 0; i < picked.size(); i++) {
                picked.set(i, ir.select(isPicked, operands.get(i), picked.get(i)));
            }
        }
        return picked;
    }

    /** The operands of a fused multiply-add with the same result. */
    private static List<Value> asFma(Expr expr) {
        if (!(expr instanceof Binary(var op, var left, var right))) {
            return expr.operands();
        }
        return op == BinaryOp.MULTIPLY
                ? List.of(left, right, Constant.ofFloat(expr.type(), -0.0))
                : List.of(right, Constant.ofFloat(expr.type(), op == BinaryOp.ADD ? 1 : -1), left);
    }

    /** Two numbers, and whether they are multiplied. */
    private List<Value> asSumOrProduct(Expr expr) {
        Binary binary = (Binary) expr;
        Value right = binary.op() == BinaryOp.SUBTRACT
                ? new SubnormalBits(ir).exact(new Unary(UnaryOp.NEGATE, binary.right()))
                : binary.right();
        return List.of(binary.left(), right, Constant.of(binary.op() == BinaryOp.MULTIPLY));
    }

    /** As calls, hundreds of them would be shared through one loop, whose variables overflow the stack of lavapipe. */
    private Value inline(Class<?> owner, String name, List<Value> operands) {
        return new Rewriter(ir)
                .inline(Routines.of(owner, name, operands.getFirst().type(), operands.size()), operands);
    }
}
