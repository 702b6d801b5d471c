package dev.sugarcube.compiler.sharing.updates;

import dev.sugarcube.compiler.analysis.Collective;
import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.sharing.updates.ElementTests.Test;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tells which stores of flags are {@link Claim}s. */
public final class Claims {
    /** Of the steps to the stored value. */
    private static final int MAX_DEPTH = 4;

    /** Of the statements for an item that fails the test, since they are copied. */
    private static final int MAX_OTHERWISE = 64;

    private final Flow flow;
    private final Predicate<Stmt> isOfUpdate;

    /** The statements that a claim comes before. With two claims in a row, each of two items could win one. */
    private final Set<Stmt> preceded = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Takes the front end's kernel, and the test for the loads and stores of its updates. */
    public Claims(Kernel kernel, Predicate<Stmt> isOfUpdate) {
        this.flow = new Flow(kernel);
        this.isOfUpdate = isOfUpdate;
    }

    /** Null if it is none. With {@code evenAlone}, a store counts even if its test decides nothing else. */
    public @Nullable Claim at(Store flag, boolean evenAlone) {
        ElementTests found = new ElementTests(flow, flag, isOfUpdate);
        if (found.tests.isEmpty()) {
            return null;
        }
        Stmt first = firstEffect(found.tests.getFirst(), flag);
        // What stands before another effect is past taking again.
        List<Test> tests = found.tests.stream()
                .takeWhile(test -> canTakeAgain(test) && orderOf(firstEffect(test, flag)) == orderOf(first))
                .toList();
        Value index = indexBefore(first, flag, found.steps);
        Map<Temp, Value> late = new LinkedHashMap<>();
        if (tests.isEmpty()
                || index == null
                || !(evenAlone || tests.stream().anyMatch(test -> decidesMore(test, flag)))
                || !flow.inSameRegion(first, flag)
                || !canCompute(flag.value(), first, late, MAX_DEPTH)
                || !canMoveUp(flag, first, late)
                || !preceded.add(first)) {
            return null;
        }
        Map<Integer, Stmt> retest = new TreeMap<>();
        found.steps.forEach(step -> retest.put(orderOf(step), step));
        tests.forEach(test -> retest.put(orderOf(test.stmt()), test.again()));
        return new Claim(flag, index, found.loads, found.settled, List.copyOf(retest.values()), first, late);
    }

    private int orderOf(Stmt stmt) {
        return flow.placeOf(stmt).order();
    }

    private static boolean canTakeAgain(Test test) {
        List<Stmt> otherwise = test.otherwise();
        return !Regions.completes(otherwise) && Regions.size(otherwise) <= MAX_OTHERWISE && !Collective.isIn(otherwise);
    }

    /** After the test, on the way to the flag. */
    private Stmt firstEffect(Test test, Store flag) {
        return Regions.all(test.taken(), Stmt.class).stream()
                .filter(stmt -> hasEffect(stmt) && !flow.areInOtherBranches(stmt, flag))
                .findFirst()
                .orElseThrow();
    }

    private boolean decidesMore(Test test, Store flag) {
        Predicate<Stmt> isOther =
                stmt -> hasEffect(stmt) && orderOf(stmt) != orderOf(flag) && !isAlternative(stmt, flag);
        return Regions.any(test.taken(), isOther)
                || Regions.any(test.otherwise(), this::hasEffect)
                || !Regions.exits(test.taken()).stream()
                        .allMatch(test.otherwise().getLast()::equals);
    }

    /** Whether it is the flag's store for another array or class. */
    private boolean isAlternative(Stmt stmt, Store flag) {
        return stmt instanceof Store other
                && flow.same(other.value(), flag.value())
                && flow.areInOtherBranches(other, flag);
    }

    /** The element's index, as a load has it or the store has computed it by then. */
    private @Nullable Value indexBefore(Stmt first, Store flag, List<Stmt> steps) {
        for (Stmt step : steps) {
            if (step instanceof Let(var _, Load load, var _)) {
                return load.index();
            }
        }
        return flow.isBefore(flag.index(), first) ? flag.index() : null;
    }

    /** An update may happen at its load. */
    private boolean hasEffect(Stmt stmt) {
        Access access = Access.of(stmt);
        return Collective.of(stmt) != null
                || stmt instanceof Stmt.Assign
                || isOfUpdate.test(stmt)
                || (access != null && access.writes());
    }

    /** Whether a value can be had before a statement. Adds to {@link Claim#late} what that takes. */
    private boolean canCompute(Value value, Stmt first, Map<Temp, Value> late, int depth) {
        if (!(value instanceof Temp temp) || flow.isBefore(temp, first)) {
            return true;
        }
        if (isOfUpdate.test(flow.definerOf(temp))) {
            return false;
        }
        for (Flow.Fact fact : flow.factsNear(first)) {
            Expr comparison = fact.comparison();
            for (Value tested : comparison == null ? List.<Value>of() : comparison.operands()) {
                if (flow.same(tested, temp)) {
                    late.put(temp, tested);
                    return true;
                }
            }
        }
        // A division may not come before its check.
        boolean can = depth > 0
                && temp.definition() instanceof Binary binary
                && !binary.op().isDivision()
                && binary.operands().stream().allMatch(operand -> canCompute(operand, first, late, depth - 1));
        late.put(temp, temp);
        return can;
    }

    private boolean canMoveUp(Store flag, Stmt first, Map<Temp, Value> late) {
        List<Stmt> between = flow.placeOf(flag)
                .region()
                .subList(flow.placeOf(first).index(), flow.placeOf(flag).index());
        return Regions.exits(between).isEmpty()
                && !Collective.isIn(between)
                && !Regions.any(between, stmt -> {
                    Access access = Access.of(stmt);
                    return access != null
                            && flow.mayAlias(access.memory(), flag.memory())
                            && stmt.defined().stream().noneMatch(late::containsKey);
                });
    }
}
