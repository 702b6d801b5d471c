package dev.sugarcube.compiler.lower.control;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Refuses a kernel with structured exits whose branches and loops nest deeper than a device allows. */
public final class LimitNesting {
    private LimitNesting() {}

    /** It takes a test of whether the device's compiler moves all that follows a statement one level deeper. */
    public static Kernel apply(Kernel kernel, int limit, Predicate<Stmt> nestsRest) {
        // Drivers inline calls.
        Map<Subroutine, Integer> callees = new HashMap<>();
        kernel.subroutines().forEach(callee -> callees.put(callee, depth(callee.body(), nestsRest, callees)));
        int depth = depth(kernel.body(), nestsRest, callees);
        if (depth > limit) {
            throw new Diagnostic(
                            "The kernel's branches and loops nest " + depth + " deep: this device's limit is " + limit,
                            kernel.site(),
                            "turn nested branches into a switch or a table, or open another device, such as \"cpu\".")
                    .toRefusal();
        }
        return kernel;
    }

    private static int depth(List<Stmt> region, Predicate<Stmt> nestsRest, Map<Subroutine, Integer> callees) {
        int depth = 0;
        int level = 0;
        for (Stmt stmt : region) {
            for (List<Stmt> inner : stmt.regions()) {
                depth = Math.max(depth, level + 1 + depth(inner, nestsRest, callees));
            }
            if (stmt instanceof Invoke call) {
                depth = Math.max(depth, level + requireNonNull(callees.get(call.callee())));
            }
            level += nestsRest.test(stmt) ? 1 : 0;
        }
        return depth;
    }
}
