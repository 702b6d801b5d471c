package dev.sugarcube.compiler.frontend.heap;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives the objects that are live across a loop's back edge a fixed set of <em>slots</em>: the instances that exist at the
 * loop's header. At the end of an iteration each live object moves into a slot, as a number moves into a phi, so a loop
 * that keeps allocating needs only finitely many instances.
 */
public final class LoopCarriedObjects {
    private static final int MAX_SLOTS = 256;

    private record Address(State.Place place, Kind kind) {}

    /** The slot has the contents of the source that the selector names, if it names any. */
    private record Move(Value selector, Set<Ref> sources, Instance slot) {}

    private final Heap heap;
    private final State entry;

    /** Where the object goes that a place refers to. No two addresses have the same slot. */
    private final Map<Address, Instance> slots = new HashMap<>();

    private final Set<Instance> unusedAtEntry = new HashSet<>();

    private final LoopCarriedArrays arrays;

    /** Starts with what exists before the loop, and adds each later slot to that state. */
    public LoopCarriedObjects(Heap heap, State entry) {
        this.heap = heap;
        this.entry = entry;
        this.arrays = new LoopCarriedArrays(heap, entry);
        Set<Instance> placed = new HashSet<>();
        for (Deque<State.Place> unvisited = roots(entry); !unvisited.isEmpty(); ) {
            State.Place place = unvisited.pop();
            movableAt(entry, place).forEach((kind, objects) -> {
                Instance first = (Instance) objects.iterator().next();
                if (placed.add(first)) {
                    slots.put(new Address(place, kind), first);
                    unvisited.addAll(entry.placesIn(first));
                }
            });
        }
    }

    public static Refusal growing() {
        return new Refusal(
                "A kernel cannot keep a growing number of objects from one pass of a loop to the next, as a"
                        + " LinkedList or any other linked structure needs",
                "keep the data in an ArrayList, an ArrayDeque or arrays of primitives, made before the loop.");
    }

    public int count() {
        return slots.size() + arrays.count();
    }

    /** Changes the state so that it refers only to slots. What the callers refer to stays where it is. */
    public void moveToSlots(State state) {
        state.collectGarbage();
        State before = state.copy();
        List<Move> moves = new ArrayList<>();
        for (Deque<State.Place> unvisited = roots(state); !unvisited.isEmpty(); ) {
            State.Place place = unvisited.pop();
            Operand reference = requireNonNull(state.get(place));
            Map<Ref, Operand> moved = new HashMap<>();
            movableAt(state, place).forEach((kind, sources) -> {
                Value selector = reference.value();
                if (moves.stream().noneMatch(move -> covers(move, selector, sources))) {
                    heap.published.replaced(sources);
                    Instance first = (Instance) sources.iterator().next();
                    Instance slot = slotAt(new Address(place, kind), before.fields(first));
                    state.setFields(
                            slot,
                            Choices.mapFields(
                                    heap.ir,
                                    Operand.of(selector, sources),
                                    source -> before.fields((Instance) source)));
                    unvisited.addAll(state.placesIn(slot));
                    moves.add(new Move(selector, sources, slot));
                }
                Operand destination = destination(moves, selector, sources);
                sources.forEach(source -> moved.put(source, destination));
            });
            redirect(state, place, moved);
        }
        arrays.moveToSlots(state);
    }

    /** The places that stay where they are. */
    private static Deque<State.Place> roots(State state) {
        Deque<State.Place> roots = new ArrayDeque<>(state.places());
        roots.removeIf(place -> place.owner() != null && !state.isHeldByCallers(place.owner()));
        return roots;
    }

    private static Map<Kind, Set<Ref>> movableAt(State state, State.Place place) {
        Map<Kind, Set<Ref>> byKind = new LinkedHashMap<>();
        for (Ref ref : requireNonNull(state.get(place)).options()) {
            if (ref instanceof Instance(var _, var kind) && !state.isHeldByCallers(ref)) {
                byKind.computeIfAbsent(kind, _ -> new LinkedHashSet<>()).add(ref);
            }
        }
        return byKind;
    }

    private Instance slotAt(Address address, List<Operand> like) {
        if (slots.size() > MAX_SLOTS) {
            throw growing();
        }
        return slots.computeIfAbsent(address, _ -> {
            List<Operand> blank = like.stream()
                    .map(field -> field instanceof Primitive(var value)
                            ? new Primitive(Constant.zero(value.type()))
                            : (Operand) new Null())
                    .toList();
            Instance slot = heap.create(entry, address.kind(), blank);
            unusedAtEntry.add(slot);
            return slot;
        });
    }

    /** Whether a place is in a slot that nothing refers to before the loop, so that what it starts with is never read. */
    public boolean isUnusedAtEntry(State.Place place) {
        return unusedAtEntry.contains(place.owner());
    }

    private static boolean covers(Move move, Value selector, Set<Ref> sources) {
        return move.selector().equals(selector) && move.sources().containsAll(sources);
    }

    /** An object that several places refer to lives in the slot of the first, so that they still share it. */
    private Operand destination(List<Move> moves, Value selector, Set<Ref> sources) {
        Builder ir = heap.ir;
        Value id = Constant.of(0);
        Set<Ref> options = new LinkedHashSet<>();
        for (Move move : moves.reversed()) {
            Value slot = Constant.of(move.slot().id());
            if (covers(move, selector, sources)) {
                id = slot;
                options.clear();
                options.add(move.slot());
            } else if (!Collections.disjoint(move.sources(), sources)) {
                id = ir.select(ir.compare(Relation.EQUAL, selector, move.selector()), slot, id);
                options.add(move.slot());
            }
        }
        return Operand.of(id, options);
    }

    private void redirect(State state, State.Place place, Map<Ref, Operand> moved) {
        Operand operand = requireNonNull(state.get(place));
        if (operand.options().stream().anyMatch(moved::containsKey)) {
            state.set(place, Choices.map(heap.ir, operand, ref -> moved.getOrDefault(ref, ref)));
        }
    }
}
