package dev.sugarcube.compiler.lower.calls;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Temp;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How often some code uses each temp, variable and local array. */
final class Uses {
    private final Map<Object, Integer> counts = new HashMap<>();

    static Uses in(Kernel kernel) {
        Uses uses = new Uses();
        kernel.bodies().forEach(uses::add);
        kernel.subroutines().forEach(subroutine -> subroutine.results().forEach(uses::count));
        return uses;
    }

    static Uses in(List<Stmt> region) {
        Uses uses = new Uses();
        uses.add(region);
        return uses;
    }

    private void add(List<Stmt> region) {
        Regions.forEach(region, stmt -> {
            stmt.operands().stream().filter(Temp.class::isInstance).forEach(this::count);
            Object storage = storageOf(stmt);
            if (storage != null) {
                count(storage);
            }
        });
    }

    private void count(Object used) {
        counts.merge(used, 1, Integer::sum);
    }

    /** Whether this code has uses that a part of it does not. */
    boolean exceeds(Uses part, Object used) {
        return counts.getOrDefault(used, 0) > part.counts.getOrDefault(used, 0);
    }

    /** The variable or the memory that a statement touches, if any. */
    static @Nullable Object storageOf(Stmt stmt) {
        Access access = Access.of(stmt);
        return switch (stmt) {
            case Assign assign -> assign.variable();
            case Let(var _, Get get, var _) -> get.variable();
            default -> access == null ? null : access.memory();
        };
    }
}
