package dev.sugarcube.compiler.sharing.updates;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.Routine;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A store that has the form of an update, with the values that lead from its element's old value to the new one. */
@SuppressWarnings("BadInstanceof") // A pattern tests for null and names the value within one condition.
final class UpdateCandidate {
    /** Bounds the search for the old value among a store's operands. */
    private static final int MAX_STEPS = 400;

    /** A comparison of the old value with an offer, and the branch's outcome if it holds. */
    private record Contest(
            If branch, Compare compare, boolean outcome, List<Temp> old, Value offer, boolean oldIsLeft) {}

    final Store store;

    /** Whether the item may have stored the new value already, since it loaded the old one. */
    final boolean mayRepeat;

    /** The loads, and all that is computed from them on the way to the store. */
    final Set<Temp> derived = new LinkedHashSet<>();

    /** The branches and jumps that are part of the update, and may use derived values. */
    final List<Stmt> control = new ArrayList<>();

    final List<Value> operands = new ArrayList<>();

    /** The branch of {@code if (v > a[k]) a[k] = v}, with the outcome that leads to the store. */
    Flow.@Nullable Fact guard;

    /** The branch of {@code v > a[k] ? v : a[k]}. */
    @Nullable
    If choice;

    private final Flow flow;
    private final Element element;
    private final Builder ir = new Builder();
    private final Temp old;
    private final List<Temp> parameters = new ArrayList<>();

    /** The formula's counterpart of each value. */
    private final Map<Value, Value> copies = new HashMap<>();

    private final Set<AtomicOp> ops = EnumSet.noneOf(AtomicOp.class);
    private @Nullable Value result;
    private int steps;

    private UpdateCandidate(Flow flow, Store store, boolean mayRepeat) {
        this.mayRepeat = mayRepeat;
        this.flow = flow;
        this.store = store;
        this.element = store.memory().declared();
        this.old = new Temp(element.type());
        parameters.add(old);
    }

    static @Nullable UpdateCandidate of(Flow flow, Store store) {
        UpdateCandidate exact = new UpdateCandidate(flow, store, false);
        if (exact.matches()) {
            return exact;
        }
        // A minimum or a maximum that is made twice has the effect of one.
        UpdateCandidate repeated = new UpdateCandidate(flow, store, true);
        return repeated.matches() && repeated.isOrdering() ? repeated : null;
    }

    private boolean matches() {
        return matchArithmetic() || matchChoice() || matchGuard();
    }

    boolean isOrdering() {
        return op() == AtomicOp.MIN || op() == AtomicOp.MAX;
    }

    AtomicOp op() {
        return ops.iterator().next();
    }

    Routine formula() {
        return new Routine(parameters, ir.statements(), requireNonNull(result));
    }

    /** In the order of the code. */
    List<Let> loads() {
        return derived.stream()
                .filter(temp -> temp.definition() instanceof Load)
                .map(temp -> (Let) flow.definerOf(temp))
                .sorted(Comparator.comparingInt(load -> flow.placeOf(load).order()))
                .toList();
    }

    private boolean matchArithmetic() {
        List<Temp> path = pathTo(store.value());
        if (path == null) {
            return false;
        }
        for (int i = 1; i < path.size(); i++) {
            if (path.get(i).definition() instanceof Expr step && converted(path.get(i)) == null) {
                ops.add(opOf(step));
            }
        }
        // The simplifier leaves nothing of a[k] += 0.
        if (ops.isEmpty() && path.stream().allMatch(temp -> temp.type() == element.type())) {
            ops.add(AtomicOp.ADD);
        }
        if (ops.size() != 1) {
            ops.clear();
            return false;
        }
        result = derive(path);
        return true;
    }

    /** The temps from a load of the store's element up to the value, if each is a step of an update. */
    private @Nullable List<Temp> pathTo(Value value) {
        if (!(value instanceof Temp temp) || ++steps > MAX_STEPS) {
            return null;
        }
        if (temp.definition() instanceof Load) {
            Stmt load = flow.definerOf(temp);
            return (mayRepeat ? flow.leadsToStore(load, store) : flow.sameElement(load, store))
                    ? new ArrayList<>(List.of(temp))
                    : null;
        }
        for (Value input : inputsOf(temp)) {
            List<Temp> path = pathTo(input);
            if (path != null) {
                path.add(temp);
                return path;
            }
        }
        return null;
    }

    /** Those of a temp's operands that may be the old value. */
    private List<Value> inputsOf(Temp temp) {
        if (converted(temp) instanceof Value operand) {
            return List.of(operand);
        }
        return switch (temp.definition()) {
            case Binary binary -> inputsOf(binary);
            case Call(var function, var values) when function == MathFunction.FMA -> List.of(values.getLast());
            case null -> exitTaken(temp) instanceof Break exit ? List.of(passed(exit, temp)) : List.of();
            default -> List.of();
        };
    }

    static List<Value> inputsOf(Binary step) {
        return switch (step.op()) {
            case ADD, AND, OR, XOR, MIN, MAX -> step.left().equals(step.right()) ? List.of() : step.operands();
            case SUBTRACT -> step.left().equals(step.right()) ? List.of() : List.of(step.left());
            default -> List.of();
        };
    }

    static AtomicOp opOf(Expr step) {
        return step instanceof Binary(var op, var _, var _) && op != BinaryOp.SUBTRACT
                ? AtomicOp.valueOf(op.name())
                : AtomicOp.ADD;
    }

    /** The operand of a cast, or null. The two shifts of a cast to byte or short count as one each. */
    private @Nullable Value converted(Value value) {
        int unused = element == Element.BOOLEAN ? Integer.SIZE - 1 : Integer.SIZE - Byte.SIZE * element.bytes();
        return switch (value.definition()) {
            case Convert convert -> convert.operand();
            case Call call
            when call.function().convertsHalves() -> call.operands().getFirst();
            case Binary(var op, var left, Constant right)
            when unused > 0
                    && (op == BinaryOp.AND
                            ? right.bits() == -1 >>> unused
                            : (op == BinaryOp.SHIFT_LEFT || op == BinaryOp.SHIFT_RIGHT)
                                    && right.bits() == unused
                                    && element != Element.BOOLEAN) -> left;
            case null, default -> null;
        };
    }

    private Value unconverted(Value value) {
        return converted(value) instanceof Value operand ? unconverted(operand) : value;
    }

    /** The jump that has given a block's result, if the tests before the store tell. So it is with a choice among arrays. */
    private @Nullable Break exitTaken(Temp result) {
        if (!(flow.definerOf(result) instanceof Block block)) {
            return null;
        }
        List<Stmt> path = block.body();
        for (int i = 0; i < path.size(); i++) {
            Stmt stmt = path.get(i);
            if (stmt instanceof If branch && !Flow.isCheck(branch)) {
                Boolean holds = flow.outcomeAt(store, branch.test());
                if (holds == null) {
                    return null;
                }
                path = flow.pathAfter(branch, holds);
                i = -1;
            } else if (stmt instanceof Break exit) {
                return exit.label() == block.label() ? exit : null;
            } else if (!(stmt instanceof Let || stmt instanceof If)) {
                return null;
            }
        }
        return null;
    }

    private Value passed(Break exit, Temp result) {
        return exit.values().get(flow.definerOf(result).defined().indexOf(result));
    }

    /** Copies a path into the formula. */
    private Value derive(List<Temp> path) {
        derived.addAll(path);
        Value value = old;
        for (Temp temp : path) {
            if (temp.definition() == null) {
                control.add(requireNonNull(exitTaken(temp)));
            } else if (temp.definition() instanceof Expr step && step.isPure()) {
                value = ir.emit(step.map(this::copy));
            }
            copies.put(temp, value);
        }
        return value;
    }

    private Value copy(Value value) {
        if (!(value instanceof Constant) && !copies.containsKey(value)) {
            operands.add(value);
            parameters.add(new Temp(value.type()));
            copies.put(value, parameters.getLast());
        }
        return copies.getOrDefault(value, value);
    }

    /** Copies the casts round a value, and puts another in its place. */
    private Value recast(Value value, Value core) {
        Value operand = converted(value);
        if (operand == null) {
            return core;
        }
        Value inner = recast(operand, core);
        return ir.emit(requireNonNull(value.definition()).map(input -> input.equals(operand) ? inner : input));
    }

    /** The path to a value that is the old one but for casts, or null. */
    private @Nullable List<Temp> pathOfCasts(Value value) {
        steps = 0;
        Value core = unconverted(value);
        while (core instanceof Temp temp && temp.definition() == null && exitTaken(temp) instanceof Break exit) {
            core = unconverted(passed(exit, temp));
        }
        return core.definition() instanceof Load ? pathTo(value) : null;
    }

    private @Nullable Contest contestOf(If branch) {
        Value test = branch.test().definition() instanceof Unary not ? not.operand() : branch.test();
        if (!(test.definition() instanceof Compare compare)
                || compare.relation() == Relation.EQUAL
                || compare.relation() == Relation.NOT_EQUAL
                || compare.relation().isUnsigned()) {
            return null;
        }
        List<Temp> left = pathOfCasts(compare.left());
        List<Temp> right = pathOfCasts(compare.right());
        boolean outcome = test.equals(branch.test());
        return left != null && right == null
                ? new Contest(branch, compare, outcome, left, compare.right(), true)
                : right != null && left == null
                        ? new Contest(branch, compare, outcome, right, compare.left(), false)
                        : null;
    }

    private boolean offers(Contest contest, Value value) {
        return flow.same(unconverted(contest.offer()), unconverted(value));
    }

    /** Takes the outcome of the branch with which the offer wins, its value then, and the formula's value otherwise. */
    private Value decide(Contest contest, boolean wins, Value won, Value kept) {
        Relation relation = contest.compare().relation();
        boolean winsIfHolds = wins == contest.outcome();
        boolean leftIsLess = relation == Relation.LESS || relation == Relation.LESS_OR_EQUAL;
        ops.add((leftIsLess == contest.oldIsLeft()) == winsIfHolds ? AtomicOp.MAX : AtomicOp.MIN);
        Value own = derive(contest.old());
        Value core = copy(unconverted(contest.offer()));
        Value offer = recast(contest.offer(), core);
        Value holds = contest.oldIsLeft() ? ir.compare(relation, own, offer) : ir.compare(relation, offer, own);
        derived.add((Temp) contest.branch().test());
        if (contest.branch().test().definition() instanceof Unary not) {
            derived.add((Temp) not.operand());
        }
        return winsIfHolds ? ir.select(holds, recast(won, core), kept) : ir.select(holds, kept, recast(won, core));
    }

    private boolean matchChoice() {
        if (!(unconverted(store.value()) instanceof Temp chosen
                && flow.definerOf(chosen) instanceof Block block
                && block.results().size() == 1
                && significant(block.body()).stream().findFirst().orElse(block) instanceof If branch
                && contestOf(branch) instanceof Contest contest
                && flow.isBefore(unconverted(contest.offer()), block)
                && flow.isBefore(contest.old().getFirst(), block))) {
            return false;
        }
        for (boolean wins : new boolean[] {true, false}) {
            if (onlyExit(branch, wins, block) instanceof Break won
                    && onlyExit(branch, !wins, block) instanceof Break lost
                    && offers(contest, won.values().getFirst())
                    && pathOfCasts(lost.values().getFirst()) instanceof List<Temp> kept) {
                result =
                        recast(store.value(), decide(contest, wins, won.values().getFirst(), derive(kept)));
                for (Value cast = store.value(); cast != null; cast = converted(cast)) {
                    derived.add((Temp) cast);
                }
                choice = branch;
                control.addAll(List.of(branch, lost));
                return true;
            }
        }
        return false;
    }

    private @Nullable Break onlyExit(If branch, boolean holds, Block block) {
        List<Stmt> path = significant(flow.pathAfter(branch, holds));
        return path.size() == 1 && path.getFirst() instanceof Break exit && exit.label() == block.label() ? exit : null;
    }

    private boolean matchGuard() {
        Flow.Fact fact = flow.placeOf(store).facts();
        for (int tried = 0; fact != null && tried < MAX_STEPS; fact = fact.earlier(), tried++) {
            if (contestOf(fact.branch()) instanceof Contest contest && offers(contest, store.value())) {
                result = decide(contest, fact.holds(), store.value(), old);
                guard = fact;
                return true;
            }
        }
        return false;
    }

    /** The statements that do more than compute a value or repeat a check. */
    List<Stmt> significant(List<Stmt> path) {
        return path.stream()
                .filter(stmt -> !(Flow.isComputation(stmt)
                        || (Flow.isCheck(stmt) && flow.outcomeAt(stmt, ((If) stmt).test()) != null)
                        || (stmt instanceof Block block && recomputesOffer(block))))
                .toList();
    }

    /** Whether a block does nothing but work out again what the update has compared. */
    private boolean recomputesOffer(Block block) {
        return guard != null
                && Regions.exits(List.of(block)).isEmpty()
                && !Regions.any(
                        block.body(),
                        stmt -> !(Flow.isComputation(stmt)
                                || stmt instanceof Fail
                                || Regions.target(stmt) != null
                                || !stmt.regions().isEmpty()))
                && !block.results().isEmpty()
                && (!Regions.any(block.body(), Fail.class::isInstance)
                        || operands.stream()
                                .anyMatch(offer -> flow.same(block.results().getFirst(), offer)));
    }
}
