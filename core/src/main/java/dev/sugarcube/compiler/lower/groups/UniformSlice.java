package dev.sugarcube.compiler.lower.groups;

import dev.sugarcube.compiler.analysis.Collective;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The backward slice of a kernel from its {@link Collective}s: those statements, the branches and loops round them,
 * and all that their conditions depend on. {@link Uniformity} has shown that every item of the scope runs this slice
 * alike. The kernel must have structured exits.
 */
final class UniformSlice {
    private final Predicate<Stmt> isCriterion;
    private final Set<Stmt> members = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The temps, variables and arrays that the slice depends on. */
    private final Set<Object> inputs = new HashSet<>();

    /** The slice for subgroups includes the group's. */
    UniformSlice(Kernel kernel, Scope scope) {
        this(kernel, stmt -> isCollective(stmt, scope));
    }

    /** The slice from other statements, with the exits of those that are loops. It need not be uniform. */
    UniformSlice(Kernel kernel, Predicate<Stmt> isCriterion) {
        this.isCriterion = isCriterion;
        for (int known = -1; known < members.size(); ) {
            known = members.size();
            mark(kernel.body(), false);
        }
    }

    private static boolean isCollective(Stmt stmt, Scope scope) {
        Collective collective = Collective.of(stmt);
        return collective != null && (scope == Scope.SUBGROUP || collective.scope() == Scope.GROUP);
    }

    boolean has(Stmt stmt) {
        return members.contains(stmt);
    }

    /** Whether only statements of the slice write a temp, a variable or an array. */
    boolean owns(Object storage) {
        return inputs.contains(storage);
    }

    private boolean mark(List<Stmt> region, boolean inSlicedLoop) {
        boolean hasAny = false;
        for (Stmt stmt : region.reversed()) {
            boolean belongs = switch (stmt) {
                case If branch -> {
                    boolean inThen = mark(branch.then(), inSlicedLoop);
                    yield mark(branch.otherwise(), inSlicedLoop) || inThen;
                }
                case Loop loop -> mark(loop.body(), has(loop));
                case Break _, Continue _ -> inSlicedLoop;
                case Assign assign -> owns(assign.variable());
                case Store store -> owns(store.memory());
                default -> stmt.defined().stream().anyMatch(this::owns);
            };
            belongs |= isCriterion.test(stmt);
            if (belongs && members.add(stmt)) {
                addInputsOf(stmt);
            }
            hasAny |= belongs;
        }
        return hasAny;
    }

    private void addInputsOf(Stmt stmt) {
        Expr expr = stmt instanceof Let let ? let.expr() : null;
        if (expr instanceof Exchange(var op, var operands)) {
            // The result is uniform whatever the items offer.
            if (op.isBroadcast()) {
                inputs.addAll(stmt.defined());
                inputs.add(operands.getLast());
            }
            return;
        }
        inputs.addAll(stmt.operands());
        inputs.addAll(stmt.defined());
        if (expr instanceof Get(var variable)) {
            inputs.add(variable);
        } else if (expr instanceof Load(LocalArray array, var _)) {
            inputs.add(array);
        }
    }
}
