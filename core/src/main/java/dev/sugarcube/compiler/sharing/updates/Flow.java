package dev.sugarcube.compiler.sharing.updates;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.analysis.BaseOffset;
import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.TempMap;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where each statement of a kernel stands, and which of its values are sure to be equal. */
final class Flow {
    /** A branch whose outcome is known, and those before it. */
    record Fact(If branch, boolean holds, @Nullable Fact earlier) {
        /** What the branch tests, but for a negation. */
        @Nullable
        Expr comparison() {
            Expr test = branch.test().definition();
            return test instanceof Unary not ? not.operand().definition() : test;
        }

        boolean comparisonHolds() {
            return holds != (branch.test().definition() instanceof Unary);
        }
    }

    /**
     * @param order the position in the whole text
     * @param version two accesses to a memory have the same one if the item writes nothing to it in between
     */
    record Place(
            int order,
            List<Stmt> region,
            int index,
            @Nullable Fact facts,
            int version) {}

    /** As keys of versions. */
    private enum Memories {
        BUFFERS,
        ALL
    }

    /** In statements. It bounds the cost of looking at all between two accesses. */
    private static final int NEARBY = 500;

    private final boolean buffersOverlap;
    private final IdentityHashMap<Stmt, Place> places = new IdentityHashMap<>();

    /** The blocks and branches, by their regions. */
    private final IdentityHashMap<List<Stmt>, Stmt> owners = new IdentityHashMap<>();

    private final TempMap<Stmt> definers = new TempMap<>();
    private final Map<Object, Integer> lastWrites = new HashMap<>();
    private final Map<List<Object>, Boolean> equalPairs = new HashMap<>();
    private Map<Object, Integer> versions = new HashMap<>();
    private int clock;

    /** All that may change an element between two places in the text, by its order. */
    private final NavigableMap<Integer, Stmt> changes = new TreeMap<>();

    Flow(Kernel kernel) {
        this.buffersOverlap = kernel.buffersOverlap();
        survey(kernel.body(), null);
    }

    private void survey(List<Stmt> region, @Nullable Fact outer) {
        Fact facts = outer;
        for (int i = 0; i < region.size(); i++) {
            Stmt stmt = region.get(i);
            Access access = Access.of(stmt);
            int start = ++clock;
            places.put(stmt, new Place(start, region, i, facts, access == null ? 0 : versionOf(access.memory())));
            stmt.defined().forEach(temp -> definers.put(temp, stmt));
            if (stmt instanceof Loop || isCollective(stmt) || (access != null && access.writes())) {
                changes.put(start, stmt);
            }
            if (stmt instanceof If branch) {
                branch.regions().forEach(own -> owners.put(own, branch));
                Map<Object, Integer> before = new HashMap<>(versions);
                survey(branch.then(), new Fact(branch, true, facts));
                versions = before;
                survey(branch.otherwise(), new Fact(branch, false, facts));
                if (Regions.completes(branch.then())) {
                    join(start);
                    facts = Regions.completes(branch.otherwise()) ? facts : new Fact(branch, true, facts);
                } else {
                    facts = new Fact(branch, false, facts);
                }
            } else if (stmt instanceof Block block) {
                owners.put(block.body(), block);
                survey(block.body(), facts);
                join(start);
            } else if (stmt instanceof Loop loop) {
                Regions.forEach(loop.body(), this::noteWrites);
                survey(loop.body(), facts);
                join(start);
            } else {
                noteWrites(stmt);
            }
        }
    }

    /** Where paths meet, any write since they parted may have happened. */
    private void join(int parted) {
        lastWrites.forEach((key, time) -> {
            if (time > parted) {
                versions.put(key, ++clock);
            }
        });
    }

    private void noteWrites(Stmt stmt) {
        boolean isCollective = isCollective(stmt);
        Access access = isCollective ? null : Access.of(stmt);
        if (isCollective || (access != null && access.writes())) {
            Object key = access == null ? Memories.ALL : keyOf(access.memory());
            versions.put(key, ++clock);
            lastWrites.put(key, clock);
        }
    }

    private int versionOf(Memory memory) {
        return Math.max(versions.getOrDefault(keyOf(memory), 0), versions.getOrDefault(Memories.ALL, 0));
    }

    private Object keyOf(Memory memory) {
        return buffersOverlap && memory instanceof Buffer ? Memories.BUFFERS : memory;
    }

    boolean mayAlias(Memory first, Memory second) {
        return keyOf(first).equals(keyOf(second));
    }

    Place placeOf(Stmt stmt) {
        return requireNonNull(places.get(stmt));
    }

    Stmt definerOf(Temp temp) {
        return requireNonNull(definers.get(temp));
    }

    @SuppressWarnings("ReferenceEquality") // Equal regions may stand in several places.
    boolean inSameRegion(Stmt first, Stmt second) {
        return placeOf(first).region() == placeOf(second).region();
    }

    /** The block in whose own body the statement stands, or null. */
    @Nullable
    Block blockAround(Stmt stmt) {
        return owners.get(placeOf(stmt).region()) instanceof Block block ? block : null;
    }

    /** What runs after a branch with that outcome, up to the end of the branch's region. */
    List<Stmt> pathAfter(If branch, boolean holds) {
        List<Stmt> path = new ArrayList<>(holds ? branch.then() : branch.otherwise());
        if (Regions.completes(path)) {
            path.addAll(after(branch));
        }
        return path;
    }

    /** Whether a value is defined before a statement starts. */
    boolean isBefore(Value value, Stmt stmt) {
        return !(value instanceof Temp temp)
                || placeOf(definerOf(temp)).order() < placeOf(stmt).order();
    }

    /** The rest of its region. */
    List<Stmt> after(Stmt stmt) {
        Place place = placeOf(stmt);
        return place.region().subList(place.index() + 1, place.region().size());
    }

    /** The outcome that a test is known to have at a statement, or null. */
    @Nullable
    Boolean outcomeAt(Stmt stmt, Value test) {
        for (Fact fact = placeOf(stmt).facts(); fact != null; fact = fact.earlier()) {
            if (same(fact.branch().test(), test)) {
                return fact.holds();
            }
        }
        return null;
    }

    /** The nearby blocks that an item has come through on its way to a statement, within its innermost loop. */
    List<Block> blocksNear(Stmt stmt) {
        List<Block> blocks = new ArrayList<>();
        int start = placeOf(stmt).order() - NEARBY;
        for (Stmt inner = stmt; inner != null; inner = owners.get(placeOf(inner).region())) {
            Place place = placeOf(inner);
            for (int i = place.index() - 1;
                    i >= 0 && placeOf(place.region().get(i)).order() >= start;
                    i--) {
                if (place.region().get(i) instanceof Block block) {
                    blocks.add(block);
                }
            }
        }
        return blocks;
    }

    /** Whether the item may write the memory between one statement's start and a later one. */
    boolean mayChange(Memory memory, Stmt from, Stmt to) {
        return changes.subMap(placeOf(from).order(), placeOf(to).order()).values().stream()
                .anyMatch(change -> {
                    Access access = Access.of(change);
                    return (access == null || mayAlias(access.memory(), memory)) && !areInOtherBranches(change, to);
                });
    }

    /** Whether one nearby branch leads to the first on one outcome, and to the second on the other. */
    @SuppressWarnings("ReferenceEquality") // Equal branches may stand in several places.
    boolean areInOtherBranches(Stmt first, Stmt second) {
        List<Fact> others = factsNear(second);
        return factsNear(first).stream()
                .anyMatch(fact -> others.stream()
                        .anyMatch(other -> other.branch() == fact.branch() && other.holds() != fact.holds()));
    }

    static boolean isPrivate(Memory memory) {
        return memory instanceof LocalArray array && !array.isShared();
    }

    static boolean isCheck(Stmt stmt) {
        return stmt instanceof If(var _, var then, var otherwise)
                && otherwise.isEmpty()
                && !then.isEmpty()
                && then.getLast() instanceof Fail
                && then.stream().allMatch(inner -> inner instanceof Fail || isComputation(inner));
    }

    static boolean isComputation(Stmt stmt) {
        return stmt instanceof Let let && (let.expr().isPure() || let.expr() instanceof Load);
    }

    /** Whether an access finds its element as another does: the same one, and with no write to it in between. */
    boolean sameElement(Stmt first, Stmt second) {
        Access a = requireNonNull(Access.of(first));
        Access b = requireNonNull(Access.of(second));
        return a.memory().equals(b.memory())
                && same(a.index(), b.index())
                && (placeOf(first).version() == placeOf(second).version() || onlyNeighboursChange(first, second, a));
    }

    /**
     * Whether a load is of a later store's element, and the item can have changed that in between only to the very value
     * that is stored. So it is with both ends of an edge in {@code label[u] = m; label[v] = m}.
     */
    boolean leadsToStore(Stmt load, Store store) {
        Access read = requireNonNull(Access.of(load));
        int from = placeOf(load).order();
        int to = placeOf(store).order();
        return read.memory().equals(store.memory())
                && from < to
                && to - from <= NEARBY
                && same(read.index(), store.index())
                && changes.subMap(from, to).values().stream()
                        .allMatch(stmt -> stmt instanceof Store other
                                ? !mayAlias(other.memory(), store.memory())
                                        || same(other.value(), store.value())
                                        || excludeEachOther(other, store)
                                : stmt instanceof Let let
                                        && !mayAlias(
                                                requireNonNull(Access.of(let)).memory(), store.memory()));
    }

    /** Whether one stands under {@code a < b} and the other under {@code b < a}. */
    private boolean excludeEachOther(Stmt first, Stmt second) {
        List<List<Value>> others = orderingsAt(second);
        return orderingsAt(first).stream()
                .anyMatch(pair -> others.stream().anyMatch(other -> same(pair, other.reversed())));
    }

    /** The pairs of values of which the nearby tests have shown the first to be less. */
    private List<List<Value>> orderingsAt(Stmt stmt) {
        List<List<Value>> pairs = new ArrayList<>();
        for (Fact fact : factsNear(stmt)) {
            if (fact.comparison() instanceof Compare(var relation, var left, var right)
                    && (fact.comparisonHolds() || left.type().isInteger())) {
                Relation known = fact.comparisonHolds() ? relation : relation.negated();
                if (known == Relation.LESS || known == Relation.GREATER) {
                    pairs.add(known == Relation.LESS ? List.of(left, right) : List.of(right, left));
                }
            }
        }
        return pairs;
    }

    /** The latest tests that the item has passed, other than checks. The latest is first. */
    List<Fact> factsNear(Stmt stmt) {
        List<Fact> facts = new ArrayList<>();
        int start = placeOf(stmt).order() - NEARBY;
        for (Fact fact = placeOf(stmt).facts();
                fact != null && placeOf(fact.branch()).order() >= start;
                fact = fact.earlier()) {
            if (!isCheck(fact.branch())) {
                facts.add(fact);
            }
        }
        return facts;
    }

    /** Whether all writes from one statement to a later one nearby are a constant distance away from the element. */
    private boolean onlyNeighboursChange(Stmt first, Stmt second, Access element) {
        Place from = placeOf(first);
        Place to = placeOf(second);
        if (!inSameRegion(first, second) || from.order() > to.order() || to.order() - from.order() > NEARBY) {
            return false;
        }
        BaseOffset own = BaseOffset.of(element.index());
        return !Regions.any(from.region().subList(from.index(), to.index()), stmt -> {
            Access access = Access.of(stmt);
            if (isCollective(stmt)
                    || access == null
                    || !access.writes()
                    || !mayAlias(access.memory(), element.memory())) {
                return isCollective(stmt);
            }
            BaseOffset other = BaseOffset.of(access.index());
            return !access.memory().equals(element.memory())
                    || other.displacement() == own.displacement()
                    || !same(other.base(), own.base());
        });
    }

    private static boolean isCollective(Stmt stmt) {
        return stmt instanceof Barrier || stmt instanceof Allocate || stmt instanceof TileStep;
    }

    /** Whether two values are computed alike, as those of an expression that is written twice are. */
    boolean same(Value first, Value second) {
        if (first.equals(second) || !(first instanceof Temp a && second instanceof Temp b)) {
            return first.equals(second);
        }
        List<Object> pair = List.of(a, b);
        Boolean known = equalPairs.get(pair);
        if (known == null) {
            known = a.type() == b.type() && computedAlike(a, b);
            equalPairs.put(pair, known);
        }
        return known;
    }

    private boolean computedAlike(Temp first, Temp second) {
        Expr a = first.definition();
        Expr b = second.definition();
        if (a == null || b == null) {
            return definerOf(first) instanceof Block one
                    && definerOf(second) instanceof Block other
                    && one.results().indexOf(first) == other.results().indexOf(second)
                    && sameControl(one, other);
        }
        if (a instanceof Load && b instanceof Load) {
            return sameElement(definerOf(first), definerOf(second));
        }
        return a.isPure()
                && a.map(_ -> Constant.TRUE).equals(b.map(_ -> Constant.TRUE))
                && same(a.operands(), b.operands());
    }

    private boolean same(List<Value> first, List<Value> second) {
        return first.size() == second.size()
                && IntStream.range(0, first.size()).allMatch(i -> same(first.get(i), second.get(i)));
    }

    private boolean sameControl(Stmt first, Stmt second) {
        if (first.getClass() != second.getClass() || !same(first.operands(), second.operands())) {
            return false;
        }
        if (first instanceof Block a && second instanceof Block b) {
            equalPairs.put(List.of(a.label(), b.label()), true);
        } else if (first instanceof Loop a && second instanceof Loop b) {
            // By induction: the parameters start equal, and each jump back must keep them so.
            equalPairs.put(List.of(a.label(), b.label()), true);
            for (int i = 0; i < a.parameters().size(); i++) {
                equalPairs.put(List.of(a.parameters().get(i), b.parameters().get(i)), true);
            }
        } else if (first instanceof Break || first instanceof Continue) {
            Label a = requireNonNull(Regions.target(first));
            Label b = requireNonNull(Regions.target(second));
            return a == b || equalPairs.containsKey(List.of(a, b));
        }
        for (int i = 0; i < first.regions().size(); i++) {
            List<Stmt> a = controlOf(first.regions().get(i));
            List<Stmt> b = controlOf(second.regions().get(i));
            if (a.size() != b.size() || !IntStream.range(0, a.size()).allMatch(k -> sameControl(a.get(k), b.get(k)))) {
                return false;
            }
        }
        return true;
    }

    private static List<Stmt> controlOf(List<Stmt> region) {
        return region.stream()
                .filter(stmt -> Regions.target(stmt) != null || (!stmt.regions().isEmpty() && !isCheck(stmt)))
                .toList();
    }
}
