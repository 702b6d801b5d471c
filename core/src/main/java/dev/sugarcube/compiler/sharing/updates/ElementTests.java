package dev.sugarcube.compiler.sharing.updates;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Predicate;

/**
 * The tests of its own element on the way to a store, and the statements that lead from the element's loads to them. Those
 * may be blocks, as where a method returns the outcome, an {@code ||} joins two tests, or the item picks among arrays.
 */
final class ElementTests {
    /**
     * @param stmt a branch, or a block that has a jump past the store
     * @param taken what follows if the item passes
     * @param otherwise what it does if it fails. Each way through that ends with a jump.
     * @param again takes the test once more, and completes if the item passes
     */
    record Test(Stmt stmt, List<Stmt> taken, List<Stmt> otherwise, Stmt again) {}

    /** Of the statements that are searched for loads, and of those in one block. */
    private static final int MAX_SIZE = 512;

    /** The latest is first. */
    final List<Test> tests = new ArrayList<>();

    final List<Temp> loads = new ArrayList<>();

    /** The branches in blocks whose outcome is known at the store, as those that pick its array, each with its region. */
    final IdentityHashMap<Stmt, List<Stmt>> settled = new IdentityHashMap<>();

    /** Outside the tests, in no order. */
    final List<Stmt> steps = new ArrayList<>();

    private final Flow flow;
    private final Store store;
    private final Predicate<Stmt> isOfUpdate;
    private final IdentityHashMap<Stmt, Boolean> searched = new IdentityHashMap<>();

    ElementTests(Flow flow, Store store, Predicate<Stmt> isOfUpdate) {
        this.flow = flow;
        this.store = store;
        this.isOfUpdate = isOfUpdate;
        for (Flow.Fact fact : flow.factsNear(store)) {
            If branch = fact.branch();
            if (dependsOnElement(branch.test())) {
                List<Stmt> otherwise = flow.pathAfter(branch, !fact.holds());
                If again = fact.holds()
                        ? new If(branch.test(), List.of(), otherwise)
                        : new If(branch.test(), otherwise, List.of());
                tests.add(new Test(branch, flow.pathAfter(branch, fact.holds()), otherwise, again));
            }
        }
        for (Block block : flow.blocksNear(store)) {
            List<Stmt> exits = Regions.exits(List.of(block));
            if (!exits.isEmpty() && dependsOnElement(block)) {
                steps.removeIf(step ->
                        flow.placeOf(step).order() == flow.placeOf(block).order());
                tests.add(new Test(block, flow.after(block), exits, block));
            }
        }
        tests.sort((a, b) -> flow.placeOf(b.stmt).order() - flow.placeOf(a.stmt).order());
    }

    private boolean dependsOnElement(Value value) {
        return value instanceof Temp temp && dependsOnElement(flow.definerOf(temp));
    }

    private boolean dependsOnElement(Stmt stmt) {
        Boolean known = searched.get(stmt);
        if (known != null || searched.size() >= MAX_SIZE) {
            return Boolean.TRUE.equals(known);
        }
        searched.put(stmt, false);
        List<Stmt> parts = Regions.all(List.of(stmt), Stmt.class);
        boolean depends = false;
        if (stmt instanceof Let let ? Flow.isComputation(let) : stmt instanceof Block && canRepeat(stmt, parts)) {
            for (Stmt part : parts) {
                depends |= usesElement(part, stmt);
                if (part instanceof If branch) {
                    noteIfSettled(branch, stmt);
                }
            }
        }
        if (depends) {
            searched.put(stmt, true);
            steps.add(stmt);
        }
        return depends;
    }

    private boolean usesElement(Stmt part, Stmt step) {
        if (part instanceof Let(var result, Load _, var _)) {
            return flow.sameElement(part, store) && loads.add(result);
        }
        boolean uses = false;
        for (Value operand : part.operands()) {
            uses |= flow.isBefore(operand, step) && dependsOnElement(operand);
        }
        return uses;
    }

    @SuppressWarnings("BadInstanceof") // The pattern tests for null.
    private void noteIfSettled(If branch, Stmt block) {
        List<Value> inputs =
                branch.test().definition() instanceof Compare compare ? compare.operands() : List.of(branch.test());
        if (inputs.stream().allMatch(input -> flow.isBefore(input, block) && !dependsOnElement(input))
                && flow.outcomeAt(store, branch.test()) instanceof Boolean holds) {
            settled.put(branch, holds ? branch.then() : branch.otherwise());
        }
    }

    /** Whether a block only computes, from memory that the item has not changed since. */
    private boolean canRepeat(Stmt block, List<Stmt> parts) {
        return parts.size() <= MAX_SIZE
                && parts.stream().allMatch(part -> {
                    Access access = Access.of(part);
                    boolean isControl = part instanceof If
                            || part instanceof Block
                            || part instanceof Fail
                            || Regions.target(part) != null;
                    return (isControl || (Flow.isComputation(part) && !isOfUpdate.test(part)))
                            && (access == null || !flow.mayChange(access.memory(), block, store));
                });
    }
}
