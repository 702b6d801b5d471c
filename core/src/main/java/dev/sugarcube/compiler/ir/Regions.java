package dev.sugarcube.compiler.ir;

import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Questions about a region's statements. */
public final class Regions {
    private Regions() {}

    /** Visits every statement, at any depth, each before those that it contains. */
    public static void forEach(List<Stmt> region, Consumer<Stmt> visitor) {
        for (Stmt stmt : region) {
            visitor.accept(stmt);
            if (stmt instanceof Stmt.Let) {
                continue;
            }
            for (List<Stmt> inner : stmt.regions()) {
                forEach(inner, visitor);
            }
        }
    }

    /** Also visits the statements of each subroutine that is reached, once, after its first call. */
    public static void forEachThroughCalls(List<Stmt> region, Consumer<Stmt> visitor) {
        forEachThroughCalls(region, visitor, new HashSet<>());
    }

    private static void forEachThroughCalls(List<Stmt> region, Consumer<Stmt> visitor, Set<Subroutine> seen) {
        forEach(region, stmt -> {
            visitor.accept(stmt);
            if (stmt instanceof Stmt.Invoke call && seen.add(call.callee())) {
                forEachThroughCalls(call.callee().body(), visitor, seen);
            }
        });
    }

    /** The subroutines that are reached, each after those that it calls. */
    public static List<Subroutine> subroutines(List<Stmt> region) {
        Set<Subroutine> found = new LinkedHashSet<>();
        addSubroutines(region, found);
        return List.copyOf(found);
    }

    private static void addSubroutines(List<Stmt> region, Set<Subroutine> found) {
        forEach(region, stmt -> {
            if (stmt instanceof Stmt.Invoke call && !found.contains(call.callee())) {
                addSubroutines(call.callee().body(), found);
                found.add(call.callee());
            }
        });
    }

    /** Whether a statement at any depth passes the test. */
    public static boolean any(List<Stmt> region, Predicate<Stmt> test) {
        for (Stmt stmt : region) {
            if (test.test(stmt)) {
                return true;
            }
            if (stmt instanceof Stmt.Let) {
                continue;
            }
            for (List<Stmt> inner : stmt.regions()) {
                if (any(inner, test)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The statements of one kind, at any depth, in order. */
    public static <T extends Stmt> List<T> all(List<Stmt> region, Class<T> kind) {
        List<T> found = new ArrayList<>();
        forEach(region, stmt -> {
            if (kind.isInstance(stmt)) {
                found.add(kind.cast(stmt));
            }
        });
        return found;
    }

    /** The local arrays that the region's own statements touch, in order of first use. */
    public static Set<LocalArray> localArrays(List<Stmt> region) {
        Set<LocalArray> used = new LinkedHashSet<>();
        forEach(region, stmt -> {
            for (Access access : Access.allOf(stmt)) {
                if (access.memory() instanceof LocalArray array) {
                    used.add(array);
                }
            }
        });
        return used;
    }

    /** The number of statements at any depth. */
    public static int size(List<Stmt> region) {
        int size = region.size();
        for (Stmt stmt : region) {
            for (List<Stmt> inner : stmt.regions()) {
                size += size(inner);
            }
        }
        return size;
    }

    /** A copy in which each statement without regions of its own gives way to others. It defines the same temps. */
    public static List<Stmt> replace(List<Stmt> region, Function<Stmt, List<Stmt>> replacement) {
        List<Stmt> result = new ArrayList<>();
        for (Stmt stmt : region) {
            result.addAll(
                    stmt.regions().isEmpty()
                            ? replacement.apply(stmt)
                            : List.of(map(stmt, inner -> replace(inner, replacement))));
        }
        return result;
    }

    /** The statement with other regions. */
    public static Stmt map(Stmt stmt, UnaryOperator<List<Stmt>> change) {
        return switch (stmt) {
            case If(var test, var then, var otherwise) -> new If(test, change.apply(then), change.apply(otherwise));
            case Block(var label, var results, var body) -> new Block(label, results, change.apply(body));
            case Loop(var label, var parameters, var initial, var body) ->
                new Loop(label, parameters, initial, change.apply(body));
            case Stmt.Let _,
                    Stmt.Store _,
                    Stmt.Assign _,
                    Stmt.LoadWide _,
                    Stmt.StoreWide _,
                    Stmt.Barrier _,
                    Stmt.Allocate _,
                    Stmt.TileStep _,
                    Stmt.Invoke _,
                    Stmt.Break _,
                    Stmt.Continue _,
                    Stmt.Fail _ -> stmt;
        };
    }

    /** The statement with other operands, which are asked for in order. It defines the same temps. */
    public static Stmt mapOperands(Stmt stmt, UnaryOperator<Value> change) {
        List<Value> operands = new ArrayList<>(stmt.operands());
        operands.replaceAll(change);
        Iterator<Value> next = operands.iterator();
        return switch (stmt) {
            case Stmt.Let(var result, var expr, var site) -> new Stmt.Let(result, expr.map(_ -> next.next()), site);
            case Stmt.Store store -> new Stmt.Store(store.memory(), next.next(), next.next(), store.site());
            case Stmt.Assign assign -> new Stmt.Assign(assign.variable(), next.next());
            case Stmt.LoadWide load -> new Stmt.LoadWide(load.results(), load.memory(), next.next());
            case Stmt.StoreWide store ->
                new Stmt.StoreWide(store.memory(), next.next(), operands.subList(1, operands.size()));
            case Stmt.TileStep step ->
                new Stmt.TileStep(step.op(), step.results(), step.memories(), operands, step.site());
            case Stmt.Invoke call -> new Stmt.Invoke(call.results(), call.callee(), operands, call.site());
            case If branch -> new If(next.next(), branch.then(), branch.otherwise());
            case Loop loop -> new Loop(loop.label(), loop.parameters(), operands, loop.body());
            case Break jump -> new Break(jump.label(), operands);
            case Continue jump -> new Continue(jump.label(), operands);
            case Fail fail -> new Fail(fail.failure(), operands);
            case Block _, Stmt.Barrier _, Stmt.Allocate _ -> stmt;
        };
    }

    /** Where a break or a continue goes; null for any other statement. */
    public static @Nullable Label target(Stmt stmt) {
        return stmt instanceof Break jump ? jump.label() : stmt instanceof Continue next ? next.label() : null;
    }

    /** The distinct jumps that leave the region, in order. */
    public static List<Stmt> exits(List<Stmt> region) {
        Set<Label> inside = new HashSet<>();
        Set<Stmt> exits = new LinkedHashSet<>();
        forEach(region, stmt -> {
            Label target = target(stmt);
            if (stmt instanceof Block block) {
                inside.add(block.label());
            } else if (stmt instanceof Loop loop) {
                inside.add(loop.label());
            } else if (target != null && !inside.contains(target)) {
                exits.add(stmt);
            }
        });
        return List.copyOf(exits);
    }

    public static boolean breaksTo(List<Stmt> region, Label label) {
        // Most blocks are left at their end.
        for (int i = region.size() - 1; i >= 0; i--) {
            Stmt stmt = region.get(i);
            if (stmt instanceof Break jump && jump.label() == label) {
                return true;
            }
            if (!(stmt instanceof Stmt.Let)) {
                for (List<Stmt> inner : stmt.regions()) {
                    if (breaksTo(inner, label)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** Whether control can reach the end of the region. */
    public static boolean completes(List<Stmt> region) {
        return region.isEmpty() || completes(region.getLast());
    }

    /** Whether control can reach whatever follows the statement. A block always has a break to it. */
    public static boolean completes(Stmt stmt) {
        if (stmt instanceof If branch) {
            return completes(branch.then()) || completes(branch.otherwise());
        }
        if (stmt instanceof Loop loop) {
            return breaksTo(loop.body(), loop.label());
        }
        return !(stmt instanceof Break || stmt instanceof Continue || stmt instanceof Fail);
    }

    /** The failure that a region comes to after nothing but computations, or the mark of an exception that is caught. */
    public static Stmt.@Nullable Fail firstFailure(List<Stmt> region) {
        for (Stmt stmt : region) {
            if (!(stmt instanceof Stmt.Let)) {
                return stmt instanceof Stmt.If mark ? mark.caught() : stmt instanceof Stmt.Fail fail ? fail : null;
            }
        }
        return null;
    }
}
