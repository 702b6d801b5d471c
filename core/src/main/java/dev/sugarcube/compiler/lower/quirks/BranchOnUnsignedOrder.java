package dev.sugarcube.compiler.lower.quirks;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.List;

/**
 * Computes {@code Integer.compareUnsigned} as the JDK does, by branches on signed comparisons. NVIDIA's shader compiler
 * rejects its selects in a kernel that also divides longs.
 */
final class BranchOnUnsignedOrder extends Rewriter {
    private BranchOnUnsignedOrder() {}

    static Kernel apply(Kernel kernel) {
        boolean hasAny = kernel.computes(expr -> expr instanceof Select select && select.isUnsignedOrder());
        return hasAny ? new BranchOnUnsignedOrder().rewrite(kernel) : kernel;
    }

    @Override
    protected Value expr(Expr expr) {
        return expr instanceof Select order && order.isUnsignedOrder()
                ? orderByBranches((Compare) requireNonNull(order.test().definition()))
                : ir.emit(expr);
    }

    private Value orderByBranches(Compare less) {
        Value left = ir.plus(less.left(), Integer.MIN_VALUE);
        Value right = ir.plus(less.right(), Integer.MIN_VALUE);
        Label done = new Label();
        List<Stmt> body = ir.region(() -> {
            ir.when(ir.compare(Relation.LESS, left, right), () -> ir.add(new Break(done, List.of(Constant.of(-1)))));
            ir.when(ir.compare(Relation.EQUAL, left, right), () -> ir.add(new Break(done, List.of(Constant.of(0)))));
            ir.add(new Break(done, List.of(Constant.of(1))));
        });
        return ir.block(done, List.of(new Temp(Type.I32)), body).getFirst();
    }
}
