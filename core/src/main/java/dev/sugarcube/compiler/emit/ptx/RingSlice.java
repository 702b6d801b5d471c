package dev.sugarcube.compiler.emit.ptx;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The backward slice of a kernel from some steps on its rings: those steps, and all that decides whether and with what operands
 * they run. The kernel's jumps carry no values. A block of the slice may reach its end, and a loop then repeats.
 */
final class RingSlice {
    private final Kernel kernel;
    private final Predicate<TileStep> isCriterion;

    /** The values, variables, arrays and loops that the slice needs. */
    private final Set<Object> needed = new HashSet<>();

    /** For each label, what {@link #following} was at the end of its body. */
    private final Map<Label, Integer> atEnds = new HashMap<>();

    /** Counts the statements of the slice that come after the one at hand. A loop comes after its own body too. */
    private int following;

    private List<Stmt> body = List.of();

    RingSlice(Kernel kernel, Predicate<TileStep> isCriterion) {
        this.kernel = kernel;
        this.isCriterion = isCriterion;
        for (int known = -1; known < needed.size(); ) {
            known = needed.size();
            body = region(kernel.body());
        }
    }

    List<Stmt> body() {
        return body;
    }

    /** Whether a thread outside the group computes the same as each item, at any time. */
    boolean standsAlone() {
        Predicate<Buffer> changes = kernel.changingBuffers();
        Set<LocalArray> common = kernel.commonArrays();
        return !asks(Coordinate.INDEX_IN_GROUP)
                && !asks(Coordinate.HARDWARE_LANE)
                && !Regions.any(body, stmt -> switch (stmt) {
                    case TileStep step -> !isCriterion.test(step);
                    case Invoke _, Let(var _, Expr.Exchange _, var _), Let(var _, Expr.Atomic _, var _) -> true;
                    default -> {
                        Access access = Access.of(stmt);
                        yield access != null
                                && switch (access.memory()) {
                                    case Buffer buffer -> changes.test(buffer);
                                    case LocalArray array ->
                                        array.isShared() || array.isOfTile() || common.contains(array);
                                };
                    }
                });
    }

    boolean asks(Coordinate coordinate) {
        return Regions.any(body, stmt -> stmt instanceof Let let && let.expr().equals(new Expr.Position(coordinate)));
    }

    private List<Stmt> region(List<Stmt> region) {
        List<Stmt> kept = new ArrayList<>();
        for (Stmt whole : region.reversed()) {
            Stmt stmt = sliced(whole);
            if (belongs(stmt)) {
                kept.add(stmt);
                following++;
                needed.addAll(stmt.operands());
                if (stmt instanceof Let(var _, Expr.Get get, var _)) {
                    needed.add(get.variable());
                } else if (stmt instanceof Let(var _, Expr.Load load, var _)) {
                    needed.add(load.memory());
                } else if (stmt instanceof Loop loop) {
                    needed.add(loop.label());
                }
            }
        }
        return kept.reversed();
    }

    private Stmt sliced(Stmt stmt) {
        if (stmt instanceof Block block) {
            atEnds.put(block.label(), following);
        } else if (stmt instanceof Loop loop) {
            following += needed.contains(loop.label()) ? 1 : 0;
            atEnds.put(loop.label(), following);
        }
        return Regions.map(stmt, this::region);
    }

    private boolean belongs(Stmt stmt) {
        return switch (stmt) {
            case If _, Block _, Loop _ -> stmt.regions().stream().anyMatch(inner -> !inner.isEmpty());
            case Break jump -> needed.contains(jump.label()) || skipsSome(jump.label());
            case Continue jump -> skipsSome(jump.label());
            case Assign assign -> needed.contains(assign.variable());
            case Store store -> needed.contains(store.memory());
            case TileStep step when isCriterion.test(step) -> true;
            default -> stmt.defined().stream().anyMatch(needed::contains);
        };
    }

    private boolean skipsSome(Label label) {
        return following != requireNonNull(atEnds.get(label));
    }
}
