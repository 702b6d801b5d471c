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
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stores and failures that some item may reach, by running the kernel over intervals of integers. It runs at
 * launch, with the actual sizes and captured numbers, so it proves {@code a[row * width + column]} in range with no
 * symbolic reasoning. The comparisons that it makes on the way can be kept as a {@link Condition} for other launches.
 */
public final class Ranges {
    private final Facts facts;
    private final Positions positions;
    private final Map<Temp, Interval> known = new HashMap<>();
    private final List<Map.Entry<Temp, Interval>> beforeAssumptions = new ArrayList<>();
    private final Map<Label, Interval[]> arrivals = new HashMap<>();
    private final Map<Label, Interval[]> loopParameters = new HashMap<>();
    private final Map<LocalArray, Interval> tables = new HashMap<>();
    private final Set<Stmt> reached = Collections.newSetFromMap(new IdentityHashMap<>());

    /** The failures that the analysis is to rule out, where it does not try for all. */
    private final Set<Fail> wanted;

    private final @Nullable Visitor visitor;

    /** Sees a statement that may be reached, with what is known of the values there. Its last visit covers all others. */
    interface Visitor {
        void visit(Stmt stmt, Function<Value, Interval> intervals);
    }

    private record Wrapping(BinaryOp op, Type type) implements Formula.Operation {
        @Override
        public long applyAsLong(long left, long right) {
            return ConstantFolder.integers(op, type, left, right);
        }
    }

    private record Comparing(Relation relation) implements Formula.Operation {
        @Override
        public long applyAsLong(long left, long right) {
            return relation.holds(left, right) ? 1 : 0;
        }
    }

    /** Any expression of one operand. */
    private record Folding(Expr expr) implements Formula.Operation {
        @Override
        public long applyAsLong(long value, long unused) {
            Constant result = ConstantFolder.fold(expr.map(operand -> new Constant(operand.type(), value)));
            if (result == null) {
                throw new ArithmeticException();
            }
            return result.bits();
        }
    }

    private Ranges(Kernel kernel, Positions positions, Set<Fail> wanted, @Nullable Visitor visitor) {
        this.visitor = visitor;
        this.wanted = wanted;
        this.facts = positions.facts();
        this.positions = positions;
        region(kernel.body());
    }

    /** The indices of the scalars that an analysis of the kernel depends on. */
    public static int[] scalarsOf(Kernel kernel) {
        Stream<Scalar> sizes = kernel.shape().counts() == Shape.Counts.AXES
                ? Stream.of(Scalar.WIDTH, Scalar.GRID_FIRST, Scalar.GRID_SECOND)
                : Stream.of(Scalar.WIDTH, Scalar.HEIGHT);
        return Stream.concat(sizes, kernel.scalars().stream())
                .filter(scalar -> !scalar.type().isFloat())
                .mapToInt(Scalar::index)
                .distinct()
                .toArray();
    }

    /** Analyses all items of a launch that is not empty. */
    public static Ranges ofLaunch(Kernel kernel, long[] scalars) {
        return new Ranges(kernel, Positions.all(kernel.shape(), Facts.none(scalars)), Set.of(), null);
    }

    /**
     * A condition under which a launch reaches none of the failures. It holds for these scalars, and for as many others
     * as can be had. Null if this launch may reach one.
     */
    public static @Nullable Condition ruleOut(Kernel kernel, long[] scalars, Set<Fail> failures) {
        for (boolean usesCoincidences : new boolean[] {false, true}) {
            Facts facts = Facts.of(scalars, usesCoincidences);
            Ranges ranges = new Ranges(kernel, Positions.all(kernel.shape(), facts), failures, null);
            if (failures.stream().noneMatch(ranges::mayReach)) {
                return facts.toCondition();
            }
        }
        return null;
    }

    static void visit(Kernel kernel, long[] scalars, Visitor visitor) {
        visit(kernel, Facts.none(scalars), visitor);
    }

    static void visit(Kernel kernel, Facts facts, Visitor visitor) {
        visit(kernel, Positions.all(kernel.shape(), facts), visitor);
    }

    static void visit(Kernel kernel, Positions positions, Visitor visitor) {
        var _ = new Ranges(kernel, positions, Set.of(), visitor);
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
            case If mark when mark.caught() != null -> reached.add(mark.then().getFirst());
            case If branch -> {
                boolean thenCompletes = assuming(branch.test(), true, branch.then());
                boolean otherwiseCompletes = assuming(branch.test(), false, branch.otherwise());
                return thenCompletes == otherwiseCompletes
                        ? thenCompletes
                        : assume(branch.test(), thenCompletes, false);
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
            case Assign _, Barrier _, Allocate _, LoadWide _, StoreWide _, TileStep _, Invoke _ -> {}
        }
        return !(stmt instanceof Loop) && Regions.completes(stmt);
    }

    private void loop(Loop loop) {
        Interval[] parameters = intervals(loop.initial());
        // Starting from what the last visit had to widen keeps nested loops from costing exponential time.
        Interval[] last = loopParameters.put(loop.label(), parameters);
        for (int i = 0; last != null && i < last.length; i++) {
            Interval all = Interval.all(loop.parameters().get(i).type());
            parameters[i] = new Interval(
                    (last[i].from().equals(all.from()) ? all : parameters[i]).from(),
                    (last[i].to().equals(all.to()) ? all : parameters[i]).to());
        }
        // The last pass is the whole proof, so nothing of the others is kept.
        int mark = facts.mark();
        Map<Label, Interval[]> before = Map.copyOf(arrivals);
        while (widens(loop, parameters)) {
            facts.forgetSince(mark);
            arrivals.clear();
            arrivals.putAll(before);
        }
    }

    /** Runs an iteration, and returns whether the parameters had to be widened to take in the next. */
    private boolean widens(Loop loop, Interval[] parameters) {
        define(loop.parameters(), parameters);
        Interval[] next = arrivalsAt(loop.label(), loop.body());
        boolean grew = false;
        for (int i = 0; next != null && i < next.length; i++) {
            Interval all = Interval.all(loop.parameters().get(i).type());
            Formula from = parameters[i].from();
            Formula to = parameters[i].to();
            boolean keepsFrom = from.equals(all.from()) || from.isAtMost(next[i].from());
            boolean keepsTo = to.equals(all.to()) || next[i].to().isAtMost(to);
            parameters[i] = new Interval(keepsFrom ? from : all.from(), keepsTo ? to : all.to());
            grew |= !keepsFrom || !keepsTo;
        }
        return grew;
    }

    private Interval @Nullable [] arrivalsAt(Label label, List<Stmt> body) {
        int mark = beforeAssumptions.size();
        region(body);
        forgetAssumptionsSince(mark);
        return arrivals.remove(label);
    }

    private boolean assuming(Value test, boolean outcome, List<Stmt> region) {
        int mark = beforeAssumptions.size();
        Fail fail = !region.isEmpty() && region.getLast() instanceof Fail last ? last : Regions.firstFailure(region);
        boolean isWanted = fail != null && wanted.contains(fail);
        boolean completes = assume(test, outcome, isWanted) && region(region);
        forgetAssumptionsSince(mark);
        return completes;
    }

    private void forgetAssumptionsSince(int mark) {
        while (beforeAssumptions.size() > mark) {
            Map.Entry<Temp, Interval> earlier = beforeAssumptions.removeLast();
            known.put(earlier.getKey(), earlier.getValue());
        }
    }

    /**
     * Narrows the test's operands to fit the outcome, and returns whether that outcome is possible.
     *
     * @param isWanted whether ruling it out is worth a fact
     */
    private boolean assume(Value test, boolean outcome, boolean isWanted) {
        if (!(test.definition() instanceof Compare(var tested, var left, var right))
                || left.type().isFloat()) {
            return !excludes(interval(test), Relation.EQUAL, Interval.of(outcome ? 1 : 0), isWanted);
        }
        Relation relation = outcome ? tested : tested.negated();
        Relation mirrored = switch (relation) {
            case LESS -> Relation.GREATER;
            case LESS_OR_EQUAL -> Relation.GREATER_OR_EQUAL;
            case GREATER -> Relation.LESS;
            case GREATER_OR_EQUAL -> Relation.LESS_OR_EQUAL;
            default -> relation;
        };
        if (excludes(interval(left), relation, interval(right), isWanted)) {
            return false;
        }
        narrow(left, relation, right);
        if (!relation.isUnsigned()) {
            narrow(right, mirrored, left);
        }
        return true;
    }

    private boolean excludes(Interval left, Relation relation, Interval right, boolean isWanted) {
        return (isWanted || facts.usesCoincidences() || (left.isConstant() && right.isConstant()))
                && left.excludes(relation, right);
    }

    private void narrow(Value value, Relation relation, Value other) {
        Interval before = interval(value);
        if (value instanceof Temp temp && !before.isAlwaysPoint()) {
            beforeAssumptions.add(Map.entry(temp, before));
            known.put(temp, before.where(relation, interval(other)));
        }
    }

    private Interval evaluate(Expr expr) {
        Type type = expr.type();
        if (type.isFloat() || hasFloatOperand(expr)) {
            return Interval.all(type);
        }
        Interval range = rangeOf(expr);
        return range.low() == range.high() || !expr.isPure() ? range : exactly(expr, range);
    }

    /** The one value of an expression whose operands have one each, and otherwise the range. */
    private Interval exactly(Expr expr, Interval range) {
        List<Value> operands = expr.operands();
        for (Value operand : operands) {
            if (interval(operand).low() != interval(operand).high()) {
                return range;
            }
        }
        Formula.Operation operation = switch (expr) {
            case Binary binary -> new Wrapping(binary.op(), expr.type());
            case Compare compare -> new Comparing(compare.relation());
            default -> operands.size() == 1 ? new Folding(expr) : null;
        };
        if (operation == null
                || !operands.stream().allMatch(operand -> interval(operand).isPoint())) {
            return range;
        }
        try {
            return Interval.of(interval(operands.getFirst())
                    .from()
                    .apply(operation, interval(operands.getLast()).from()));
        } catch (ArithmeticException noValue) {
            return range;
        }
    }

    private Interval rangeOf(Expr expr) {
        Type type = expr.type();
        return switch (expr) {
            case Position(var coordinate) -> positions.of(coordinate);
            case Binary(var op, var left, var right) -> interval(left).apply(op, interval(right), type);
            case Unary(var op, var operand)
            when op == UnaryOp.NEGATE -> Interval.of(0).apply(BinaryOp.SUBTRACT, interval(operand), type);
            case Select(var test, var ifTrue, var ifFalse) -> {
                if (excludes(interval(test), Relation.EQUAL, Interval.of(0), false)) {
                    yield interval(ifTrue);
                }
                yield excludes(interval(test), Relation.EQUAL, Interval.of(1), false)
                        ? interval(ifFalse)
                        : interval(ifTrue).join(interval(ifFalse));
            }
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
            case Scalar scalar -> Interval.of(facts.scalar(scalar));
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

    private static Interval[] join(Interval[] earlier, Interval[] latest) {
        Arrays.setAll(latest, i -> earlier[i].join(latest[i]));
        return latest;
    }
}
