package dev.sugarcube.compiler.lower.control;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives {@code while (a && b)} one branch where {@code b} is cheap: on a GPU a branch costs as much as a product. */
public final class MergeExits extends Rewriter {
    private static final int MAX_STATEMENTS_BETWEEN = 8;

    private MergeExits() {}

    public static Kernel apply(Kernel kernel) {
        return kernel.has(stmt -> stmt instanceof Loop loop && secondExit(loop.body()) >= 0)
                ? new MergeExits().rewrite(kernel)
                : kernel;
    }

    private static int firstExit(List<Stmt> body) {
        return (int) body.stream().takeWhile(Let.class::isInstance).count();
    }

    /** The position of an exit that soon follows the body's first and does the same, or -1. */
    private static int secondExit(List<Stmt> body) {
        int first = firstExit(body);
        int second = first
                + 1
                + (int) body.stream()
                        .skip(first + 1L)
                        .limit(MAX_STATEMENTS_BETWEEN)
                        .takeWhile(MergeExits::isCheap)
                        .count();
        return second < body.size()
                        && jumpOf(body.get(first)) instanceof Break jump
                        && jump.equals(jumpOf(body.get(second)))
                ? second
                : -1;
    }

    private static @Nullable Stmt jumpOf(Stmt stmt) {
        return stmt instanceof If(var _, var then, var otherwise) && then.size() == 1 && otherwise.isEmpty()
                ? then.getFirst()
                : null;
    }

    public static boolean isCheap(Stmt stmt) {
        return stmt instanceof Let(var _, var expr, var _)
                && expr.isPure()
                && !(expr instanceof Call)
                && !(expr instanceof Binary binary && binary.op().isDivision());
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (!(stmt instanceof Loop(var label, var parameters, var initial, var body)) || secondExit(body) < 0) {
            super.stmt(stmt);
            return;
        }
        int first = firstExit(body);
        int second = secondExit(body);
        ir.add(new Loop(fresh(label), fresh(parameters), values(initial), ir.region(() -> {
            append(body.subList(0, first));
            append(body.subList(first + 1, second));
            If exit = (If) body.get(second);
            // In this order NVIDIA's assembler joins the tests in the later one, and the earlier adds no wait.
            ir.when(
                    ir.binary(BinaryOp.OR, value(exit.test()), value(((If) body.get(first)).test())),
                    () -> append(exit.then()));
            append(body.subList(second + 1, body.size()));
        })));
    }
}
