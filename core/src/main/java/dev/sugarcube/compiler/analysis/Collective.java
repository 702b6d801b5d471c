package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A barrier, an exchange or another statement that all items of a group or a subgroup must reach together. */
public record Collective(Scope scope, Site site) {
    public static @Nullable Collective of(Stmt stmt) {
        return switch (stmt) {
            case Barrier barrier -> new Collective(barrier.scope(), barrier.site());
            case Allocate allocate -> new Collective(Scope.GROUP, allocate.site());
            case Let(var _, Exchange exchange, var site) ->
                new Collective(exchange.op().scope(), site);
            case TileStep step -> {
                Scope scope = step.op().scope();
                yield scope == null ? null : new Collective(scope, step.site());
            }
            default -> null;
        };
    }

    /** Whether there is one at any depth. */
    public static boolean isIn(List<Stmt> region) {
        return Regions.any(region, stmt -> of(stmt) != null);
    }
}
