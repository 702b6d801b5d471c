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
 * The statements that take the items of a scope to their {@link Collective}s: those, the branches and loops round them, and
 * whatever steers these. By {@link Uniformity}, all items run them alike. The kernel has structured exits.
 */
final class UniformSlice {
    private final Predicate<Stmt> isGoal;
    private final Set<Stmt> members = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Temps, variables and arrays. */
    private final Set<Object> steering = new HashSet<>();

    /** The spine of subgroups includes that of the group. */
    UniformSlice(Kernel kernel, Scope scope) {
        this(kernel, stmt -> meets(stmt, scope));
    }

    /** What takes an item to other statements than meetings, and through them if they are loops. Items may differ in it. */
    UniformSlice(Kernel kernel, Predicate<Stmt> isGoal) {
        this.isGoal = isGoal;
        for (int known = -1; known < members.size(); ) {
            known = members.size();
            mark(kernel.body(), false);
        }
    }

    private static boolean meets(Stmt stmt, Scope scope) {
        Collective meeting = Collective.of(stmt);
        return meeting != null && (scope == Scope.SUBGROUP || meeting.scope() == Scope.GROUP);
    }

    boolean has(Stmt stmt) {
        return members.contains(stmt);
    }

    /** Whether the spine alone gives a temp, a variable or an array its value. */
    boolean owns(Object storage) {
        return steering.contains(storage);
    }

    private boolean mark(List<Stmt> region, boolean inSpineLoop) {
        boolean hasAny = false;
        for (Stmt stmt : region.reversed()) {
            boolean belongs = switch (stmt) {
                case If branch -> {
                    boolean inThen = mark(branch.then(), inSpineLoop);
                    yield mark(branch.otherwise(), inSpineLoop) || inThen;
                }
                case Loop loop -> mark(loop.body(), has(loop));
                case Break _, Continue _ -> inSpineLoop;
                case Assign assign -> owns(assign.variable());
                case Store store -> owns(store.memory());
                default -> stmt.defined().stream().anyMatch(this::owns);
            };
            belongs |= isGoal.test(stmt);
            if (belongs && members.add(stmt)) {
                steerBy(stmt);
            }
            hasAny |= belongs;
        }
        return hasAny;
    }

    private void steerBy(Stmt stmt) {
        Expr expr = stmt instanceof Let let ? let.expr() : null;
        if (expr instanceof Exchange(var op, var operands)) {
            // The result is uniform whatever the items offer.
            if (op.isBroadcast()) {
                steering.addAll(stmt.defined());
                steering.add(operands.getLast());
            }
            return;
        }
        steering.addAll(stmt.operands());
        steering.addAll(stmt.defined());
        if (expr instanceof Get(var variable)) {
            steering.add(variable);
        } else if (expr instanceof Load(LocalArray array, var _)) {
            steering.add(array);
        }
    }
}
