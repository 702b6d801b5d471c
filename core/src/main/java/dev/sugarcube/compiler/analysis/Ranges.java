package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.ConstantFolder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stores and failures that some item may reach, by running the kernel over intervals of integers. It runs at
 * launch, with the actual sizes and captured numbers, so it proves {@code a[row * width + column]} in range with no
 * symbolic reasoning.
 */
public final class Ranges {
    private final long[] scalars;
    private final Positions positions;
    private final Map<Temp, Interval> known = new HashMap<>();
    private final List<Map.Entry<Temp, Interval>> beforeAssumptions = new ArrayList<>();
    private final Map<Label, Interval[]> arrivals = new HashMap<>();
    private final Map<Label, Interval[]> loopParameters = new HashMap<>();
    private final Map<LocalArray, Interval> tables = new HashMap<>();
    private final Set<Stmt> reached = Collections.newSetFromMap(new IdentityHashMap<>());

    private final @Nullable Visitor visitor;

    /** Sees a statement that may be reached, with what is known of the values there. Its last visit covers all others. */
    interface Visitor {
        void visit(Stmt stmt, Function<Value, Interval> intervals);
    }

    private Ranges(Kernel kernel, long[] scalars, Positions positions, @Nullable Visitor visitor) {
        this.visitor = visitor;
        this.scalars = scalars;
        this.positions = positions;
        region(kernel.body());
    }

    /** Analyses all items of a launch that is not empty. */
    public static Ranges ofLaunch(Kernel kernel, long[] scalars) {
        return new Ranges(kernel, scalars, Positions.all(kernel.shape(), scalars), null);
    }

    static void visit(Kernel kernel, long[] scalars, Visitor visitor) {
        var _ = new Ranges(kernel, scalars, Positions.all(kernel.shape(), scalars), visitor);
    }

    static Ranges ofItems(Kernel kernel, long[] scalars, Interval columns, Interval rows) {
        return new Ranges(kernel, scalars, new Positions(kernel.shape(), scalars, columns, rows), null);
    }

    /** Whether the store or failure may be reached. Only a false answer is a proof. */
    public boolean mayReach(Stmt stmt) {
        return reached.contains(stmt);
    }

    /** Returns whether the end may be reached. */
    private boolean region(List<Stmt> region) {
        for (Stmt stmt : region) {
            if (!step(stmt)) {
                return false;
            }
        }
        return true;
    }

    private boolean step(Stmt stmt) {
        if (visitor != null) {
            visitor.visit(stmt, this::interval);
        }
        switch (stmt) {
            case Let let -> known.put(let.result(), evaluate(let.expr()));
            case If branch -> {
                boolean thenCompletes = assuming(branch.test(), true, branch.then());
                boolean otherwiseCompletes = assuming(branch.test(), false, branch.otherwise());
                return thenCompletes == otherwiseCompletes ? thenCompletes : assume(branch.test(), thenCompletes);
            }
            case Block block -> {
                Interval[] results = arrivalsAt(block.label(), block.body());
                if (results == null) {
                    return false;
                }
                define(block.results(), results);
            }
            case Loop loop -> loop(loop);
            case Break jump -> arrivals.merge(jump.label(), intervals(jump.values()), Ranges::join);
            case Continue jump -> arrivals.merge(jump.label(), intervals(jump.values()), Ranges::join);
            case Store _, Fail _ -> reached.add(stmt);
            case Assign _, Barrier _, Allocate _, LoadWide _, StoreWide _, TileStep _ -> {}
        }
        return !(stmt instanceof Loop) && Regions.completes(stmt);
    }

    private void loop(Loop loop) {
        // Starting from the last visit's result keeps nested loops from costing exponential time.
        Interval[] parameters = loopParameters.merge(loop.label(), intervals(loop.initial()), Ranges::join);
        boolean grew = true;
        while (grew) {
            define(loop.parameters(), parameters);
            Interval[] next = arrivalsAt(loop.label(), loop.body());
            grew = false;
            for (int i = 0; next != null && i < next.length; i++) {
                if (!parameters[i].contains(next[i])) {
                    Interval all = Interval.all(loop.parameters().get(i).type());
                    parameters[i] = new Interval(
                            next[i].low() < parameters[i].low() ? all.low() : parameters[i].low(),
                            next[i].high() > parameters[i].high() ? all.high() : parameters[i].high());
                    grew = true;
                }
            }
        }
    }

    private Interval @Nullable [] arrivalsAt(Label label, List<Stmt> body) {
        int mark = beforeAssumptions.size();
        region(body);
        forgetAssumptionsSince(mark);
        return arrivals.remove(label);
    }

    private boolean assuming(Value test, boolean outcome, List<Stmt> region) {
        int mark = beforeAssumptions.size();
        boolean completes = assume(test, outcome) && region(region);
        forgetAssumptionsSince(mark);
        return completes;
    }

    private void forgetAssumptionsSince(int mark) {
        while (beforeAssumptions.size() > mark) {
            Map.Entry<Temp, Interval> earlier = beforeAssumptions.removeLast();
            known.put(earlier.getKey(), earlier.getValue());
        }
    }

    /** Narrows the test's operands to fit the outcome, and returns whether that outcome is possible. */
    private boolean assume(Value test, boolean outcome) {
        if (!(test.definition() instanceof Compare(var tested, var left, var right))
                || left.type().isFloat()) {
            return interval(test).contains(Interval.of(outcome ? 1 : 0));
        }
        Relation relation = outcome ? tested : tested.negated();
        Relation mirrored = switch (relation) {
            case LESS -> Relation.GREATER;
            case LESS_OR_EQUAL -> Relation.GREATER_OR_EQUAL;
            case GREATER -> Relation.LESS;
            case GREATER_OR_EQUAL -> Relation.LESS_OR_EQUAL;
            default -> relation;
        };
        return narrow(left, interval(left).where(relation, interval(right)))
                && (relation.isUnsigned() || narrow(right, interval(right).where(mirrored, interval(left))));
    }

    private boolean narrow(Value value, Interval narrower) {
        if (value instanceof Temp temp && !narrower.isEmpty()) {
            beforeAssumptions.add(Map.entry(temp, interval(temp)));
            known.put(temp, narrower);
        }
        return !narrower.isEmpty();
    }

    private Interval evaluate(Expr expr) {
        Type type = expr.type();
        if (type.isFloat() || hasFloatOperand(expr)) {
            return Interval.all(type);
        }
        if (expr.isPure()
                && expr.operands().stream()
                        .allMatch(operand -> interval(operand).isPoint())) {
            Constant exact = ConstantFolder.fold(expr.map(
                    operand -> new Constant(operand.type(), interval(operand).low())));
            if (exact != null) {
                return Interval.of(exact.bits());
            }
        }
        return switch (expr) {
            case Position(var coordinate) -> positions.of(coordinate);
            case Binary(var op, var left, var right) -> interval(left).apply(op, interval(right), type);
            case Unary(var op, var operand)
            when op == UnaryOp.NEGATE -> Interval.of(0).apply(BinaryOp.SUBTRACT, interval(operand), type);
            case Select(var test, var ifTrue, var ifFalse) ->
                interval(test).isPoint()
                        ? interval(interval(test).low() != 0 ? ifTrue : ifFalse)
                        : interval(ifTrue).join(interval(ifFalse));
            case Convert convert -> interval(convert.operand()).wrapped(type);
            case Unary(var op, var _) when op.countsBits() -> new Interval(0, Integer.SIZE);
            case Load(LocalArray array, var _)
            when !array.table().isEmpty() ->
                tables.computeIfAbsent(
                        array,
                        _ -> array.table().stream()
                                .map(element -> Interval.of(element.bits()))
                                .reduce(Interval::join)
                                .orElseThrow());
            case Load load -> Interval.all(load.memory().element());
            default -> Interval.all(type);
        };
    }

    private static boolean hasFloatOperand(Expr expr) {
        return !expr.operands().isEmpty() && expr.operands().getFirst().type().isFloat();
    }

    private Interval interval(Value value) {
        if (value.type().isFloat()) {
            return Interval.all(value.type());
        }
        return switch (value) {
            case Constant constant -> Interval.of(constant.bits());
            case Scalar scalar -> Interval.of(scalars[scalar.index()]);
            case Temp temp -> known.getOrDefault(temp, Interval.all(temp.type()));
        };
    }

    private Interval[] intervals(List<Value> values) {
        Interval[] intervals = new Interval[values.size()];
        Arrays.setAll(intervals, i -> interval(values.get(i)));
        return intervals;
    }

    private void define(List<Temp> temps, Interval[] intervals) {
        for (int i = 0; i < intervals.length; i++) {
            known.put(temps.get(i), intervals[i]);
        }
    }

    private static Interval[] join(Interval[] into, Interval[] more) {
        Arrays.setAll(into, i -> into[i].join(more[i]));
        return into;
    }
}
