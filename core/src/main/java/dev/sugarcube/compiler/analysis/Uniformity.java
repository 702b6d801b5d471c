package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.print.SourceLines;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Divergence analysis: proves that control flow is uniform at each {@link Collective}, for its group or subgroup. It
 * takes a kernel with structured exits, where a statement is control dependent only on the branches round it and on
 * the exits of the loops round it. Failures do not count as divergence, since lowering keeps a failed item in step.
 */
public final class Uniformity {
    /** The widest scope in which something is known to be uniform, the widest first. */
    private enum Level {
        GROUP,
        SUBGROUP,
        ITEM;

        boolean covers(Scope scope) {
            return this == GROUP || (this == SUBGROUP && scope == Scope.SUBGROUP);
        }
    }

    /**
     * How uniform a value is, or the control flow at a statement.
     *
     * @param branch the user's condition at which control flow diverges, if it does
     */
    private record Agreement(Level level, @Nullable Site branch) {
        static final Agreement FULL = new Agreement(Level.GROUP, null);

        Agreement and(Agreement other) {
            return other.level.compareTo(level) > 0 ? other : this;
        }
    }

    private final Predicate<Buffer> changes;

    /** By temp, variable, private array, or the label of a loop. */
    private final Map<Object, Agreement> agreements = new HashMap<>();

    private final Map<Value, Site> sites = new HashMap<>();
    private final Set<Site> throwers = new HashSet<>();
    private boolean changed = true;

    private Uniformity(Kernel kernel) {
        this.changes = kernel.changingBuffers();
    }

    /** Throws a {@link KernelCompileException} at the first collective that only some of its items may reach. */
    public static void require(Kernel structured) {
        Uniformity analysis = new Uniformity(structured);
        while (analysis.changed) {
            analysis.changed = false;
            analysis.region(structured.body(), Agreement.FULL);
        }
    }

    private void region(List<Stmt> region, Agreement control) {
        for (Stmt stmt : region) {
            Collective collective = Collective.of(stmt);
            if (collective != null) {
                check(stmt, collective, control);
            }
            switch (stmt) {
                case Let(var result, var expr, var site) -> {
                    sites.put(result, site);
                    lower(result, of(expr));
                }
                case LoadWide load -> load.results().forEach(lane -> lower(lane, loaded(load.memory(), load.index())));
                case TileStep step -> step.results().forEach(result -> lower(result, at(Level.ITEM)));
                case Assign(var variable, var value) -> lower(variable, control.and(of(value)));
                case Store(LocalArray array, var index, var value, var _) ->
                    lower(array, control.and(of(index)).and(of(value)));
                case If branch -> {
                    Agreement test = of(branch.test());
                    Site cause = test.branch() != null ? test.branch() : sites.get(branch.test());
                    Stmt.Fail mark = Regions.firstFailure(branch.then());
                    if (mark != null && mark.isMark()) {
                        cause = mark.failure().site();
                        throwers.add(cause);
                    }
                    Agreement inside = control.and(new Agreement(test.level(), cause));
                    branch.regions().forEach(arm -> region(arm, inside));
                }
                case Loop loop -> region(loop.body(), control.and(of(loop.label())));
                case Break jump -> lower(jump.label(), control);
                case Continue jump -> lower(jump.label(), control);
                default -> {}
            }
        }
    }

    private Agreement of(Expr expr) {
        return switch (expr) {
            case Position(var coordinate) ->
                at(
                        switch (coordinate) {
                            case COLUMN, INDEX_IN_GROUP, HARDWARE_LANE -> Level.ITEM;
                            case SUBGROUP_INDEX -> Level.SUBGROUP;
                            case ROW,
                                    GROUP_INDEX,
                                    GROUP_X,
                                    GROUP_Y,
                                    GROUP_Z,
                                    GROUP_COUNT_X,
                                    GROUP_COUNT_Y,
                                    GROUP_COUNT_Z -> Level.GROUP;
                        });
            case Exchange exchange ->
                at(
                        switch (exchange.op()) {
                            case GROUP_BROADCAST -> Level.GROUP;
                            case BROADCAST, BALLOT -> Level.SUBGROUP;
                            case SHUFFLE, HARDWARE_SHUFFLE, HARDWARE_BALLOT -> Level.ITEM;
                        });
            case Atomic _ -> at(Level.ITEM);
            case Load(var memory, var index) -> loaded(memory, index);
            // A flag stands for the jump that set it, so the message names that jump's condition.
            case Get(var variable) ->
                variable.type() == Type.BOOL ? of(variable) : at(of(variable).level());
            default -> expr.operands().stream().map(this::of).reduce(Agreement.FULL, Agreement::and);
        };
    }

    /** Items that read one element at different moments may see different values, if anything writes it. */
    private Agreement loaded(Memory memory, Value index) {
        boolean mayChange = memory instanceof Buffer buffer ? changes.test(buffer) : ((LocalArray) memory).isShared();
        // Which items hold which part of a tile differs between devices.
        boolean isOfTile = memory instanceof LocalArray array && array.isOfTile();
        return at(mayChange || isOfTile ? Level.ITEM : of(memory).and(of(index)).level());
    }

    private static Agreement at(Level level) {
        return new Agreement(level, null);
    }

    private Agreement of(Object key) {
        return agreements.getOrDefault(key, Agreement.FULL);
    }

    private void lower(Object key, Agreement limit) {
        if (limit.level().compareTo(of(key).level()) > 0) {
            agreements.put(key, limit);
            changed = true;
        }
    }

    private void check(Stmt stmt, Collective collective, Agreement control) {
        String team = collective.scope() == Scope.GROUP ? "group" : "subgroup";
        if (!control.level().covers(collective.scope())) {
            Site branch = control.branch();
            if (branch != null && throwers.contains(branch)) {
                throw new Diagnostic(
                                "Only part of a " + team + " may reach this " + nameOf(stmt) + ": for some items, "
                                        + SourceLines.describe(branch.frame())
                                        + " may throw an exception that is caught",
                                collective.site(),
                                "move the call out of the try statement, and let each handler go on to it.")
                        .toRefusal();
            }
            throw new Diagnostic(
                            "Only part of a " + team + " may reach this " + nameOf(stmt) + ": the condition "
                                    + (branch == null ? "before it" : "at " + SourceLines.describe(branch.frame()))
                                    + " can differ between its items",
                            collective.site(),
                            "let every item make the call, and guard only the loads and stores round it. If the items do"
                                    + " agree on a value, as on one from a shared array, pass it through "
                                    + (collective.scope() == Scope.GROUP ? "item" : "subgroup") + ".broadcast.")
                    .toRefusal();
        }
        if (stmt instanceof TileStep step
                && step.op() == TileOp.AGREE
                && step.operands().stream().anyMatch(operand -> of(operand).level() != Level.GROUP)) {
            throw new Diagnostic(
                            "The items of a group may pass different numbers to this operation on tiles",
                            collective.site(),
                            "compute them from the group's place and captured values, or pass them through item.broadcast.")
                    .toRefusal();
        }
        if (stmt instanceof Let(var _, Exchange(var op, var operands), var _)
                && op.isBroadcast()
                && !of(operands.getLast()).level().covers(collective.scope())) {
            throw new Diagnostic(
                            "The items of a " + team + " may name different sources for this broadcast",
                            collective.site(),
                            "name one item for all, or let each read from its own with a shuffle or a shared array.")
                    .toRefusal();
        }
    }

    private static String nameOf(Stmt collective) {
        return switch (collective) {
            case Barrier _ -> "barrier";
            case TileStep _ -> "operation on tiles";
            case Allocate _ -> "allocation of a shared array";
            case Let(var _, Exchange exchange, var _) when exchange.op().scope() == Scope.GROUP -> "broadcast";
            default -> "subgroup operation";
        };
    }
}
