package dev.sugarcube.compiler.lower.quirks;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.lower.control.LimitNesting;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps Mesa from turning a long run of {@code if (c) break;} into as many nested levels, which would overflow lavapipe's
 * stack of execution masks. Each jump gets a test that always holds, so that its arm no longer ends in it, and a write
 * that never runs, so that the two tests are not merged.
 */
final class HideExits {
    /** Lavapipe's stack of execution masks has 80 levels, some its own. Past them it runs both sides of a branch. */
    private static final int MAX_DEPTH = 70;

    private static final int MAX_PLAIN_EXITS = 8;

    private final Stmt write;

    private HideExits(Stmt write) {
        this.write = write;
    }

    /** Takes a kernel with structured exits. One that writes no buffer has no answer to get wrong. */
    static Kernel apply(Kernel kernel) {
        List<Stmt> writes = new ArrayList<>();
        Regions.forEachThroughCalls(kernel.body(), stmt -> {
            if (stmt instanceof Store(Buffer _, var _, var _, var _) || stmt instanceof Let(var _, Atomic _, var _)) {
                writes.add(stmt);
            }
        });
        return writes.isEmpty() ? kernel : kernel.mapBodies(new HideExits(writes.getFirst())::region);
    }

    /** Refuses a kernel that is too deep all the same, counting a level for each exit that is left. */
    static Kernel limitMaskDepth(Kernel kernel) {
        return LimitNesting.apply(kernel, MAX_DEPTH, HideExits::isExit);
    }

    private static boolean isExit(Stmt stmt) {
        return stmt instanceof If branch
                && !(Regions.completes(branch.then()) && Regions.completes(branch.otherwise()));
    }

    private List<Stmt> region(List<Stmt> region) {
        boolean hides = region.stream().filter(HideExits::isExit).count() > MAX_PLAIN_EXITS;
        List<Stmt> result = new ArrayList<>();
        for (Stmt stmt : region) {
            result.add(
                    switch (stmt) {
                        case If(var test, var then, var otherwise) ->
                            new If(test, arm(then, hides), arm(otherwise, hides));
                        case Loop loop -> new Loop(loop.label(), List.of(), List.of(), region(loop.body()));
                        default -> stmt;
                    });
        }
        return result;
    }

    private List<Stmt> arm(List<Stmt> original, boolean hides) {
        List<Stmt> arm = region(original);
        if (!hides || Regions.completes(arm)) {
            return arm;
        }
        Builder ir = new Builder();
        return ir.region(() -> {
            ir.addAll(arm.subList(0, arm.size() - 1));
            ir.when(ir.compare(Relation.EQUAL, Scalar.ZERO, Constant.of(1)), () -> writeZero(ir));
            ir.when(ir.compare(Relation.EQUAL, Scalar.ZERO, Constant.of(0)), () -> ir.add(arm.getLast()));
        });
    }

    private void writeZero(Builder ir) {
        if (write instanceof Store store) {
            ir.store(store.memory(), Scalar.ZERO, Constant.zero(store.value().type()));
        } else {
            ir.emit(((Let) write)
                    .expr()
                    .map(operand -> operand.type() == Type.I32 ? Scalar.ZERO : Constant.zero(operand.type())));
        }
    }
}
