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
import java.util.stream.IntStream;

/**
 * The objects and arrays that exist at the top of a loop. At the end of a pass, whatever the next one can reach moves
 * into these, so a loop that keeps making new ones needs only a fixed set of them.
 */
public final class LoopCarriedObjects {
    private static final int MAX_HOMES = 256;

    private record Address(State.Place place, Kind kind) {}

    /** The home has the contents of the source that the selector names, if it names any. */
    private record Move(Value selector, Set<Ref> sources, Instance home) {}

    private final Heap heap;
    private final State entry;

    /** Where the object goes that a place refers to. No two addresses have the same home. */
    private final Map<Address, Instance> homes = new HashMap<>();

    private final Set<Instance> vacant = new HashSet<>();

    private final LoopCarriedArrays arrays;

    /** Starts with what exists before the loop, and adds each later resident to that state. */
    public LoopCarriedObjects(Heap heap, State entry) {
        this.heap = heap;
        this.entry = entry;
        this.arrays = new LoopCarriedArrays(heap, entry);
        Set<Instance> housed = new HashSet<>();
        for (Deque<State.Place> unvisited = roots(entry); !unvisited.isEmpty(); ) {
            State.Place place = unvisited.pop();
            movableAt(entry, place).forEach((kind, objects) -> {
                Instance first = (Instance) objects.iterator().next();
                if (housed.add(first)) {
                    homes.put(new Address(place, kind), first);
                    unvisited.addAll(entry.placesIn(first));
                }
            });
        }
    }

    public static Refusal growing() {
        return new Refusal(
                "A kernel cannot keep a growing number of objects from one pass of a loop to the next",
                "keep the data in arrays of primitives that are created before the loop.");
    }

    public int count() {
        return homes.size() + arrays.count();
    }

    /** Changes the state so that it refers only to residents. What the callers refer to stays where it is. */
    public void settle(State state) {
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
                    Instance home = homeAt(new Address(place, kind), before.fields((Instance)
                            sources.iterator().next()));
                    state.setFields(home, fieldsOf(Operand.of(selector, sources), before));
                    unvisited.addAll(state.placesIn(home));
                    moves.add(new Move(selector, sources, home));
                }
                Operand destination = destination(moves, selector, sources);
                sources.forEach(source -> moved.put(source, destination));
            });
            redirect(state, place, moved);
        }
        arrays.settle(state);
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

    private Instance homeAt(Address address, List<Operand> like) {
        if (homes.size() > MAX_HOMES) {
            throw growing();
        }
        return homes.computeIfAbsent(address, _ -> {
            List<Operand> blank = like.stream()
                    .map(field -> field instanceof Primitive(var value)
                            ? new Primitive(Constant.zero(value.type()))
                            : (Operand) new Null())
                    .toList();
            Instance home = heap.create(entry, address.kind(), blank);
            vacant.add(home);
            return home;
        });
    }

    /** Whether a place is in a home that nothing refers to before the loop, so that what it starts with is never read. */
    public boolean startsVacant(State.Place place) {
        return vacant.contains(place.owner());
    }

    /** The fields of whichever object the reference turns out to be. */
    private List<Operand> fieldsOf(Operand reference, State state) {
        return IntStream.range(
                        0,
                        state.fields((Instance) reference.options().getFirst()).size())
                .mapToObj(i -> Choices.map(
                        heap.ir, reference, ref -> state.fields((Instance) ref).get(i)))
                .toList();
    }

    private static boolean covers(Move move, Value selector, Set<Ref> sources) {
        return move.selector().equals(selector) && move.sources().containsAll(sources);
    }

    /** An object that several places refer to lives in the home of the first, so that they still share it. */
    private Operand destination(List<Move> moves, Value selector, Set<Ref> sources) {
        Builder ir = heap.ir;
        Value id = Constant.of(0);
        Set<Ref> options = new LinkedHashSet<>();
        for (Move move : moves.reversed()) {
            Value home = Constant.of(move.home().id());
            if (covers(move, selector, sources)) {
                id = home;
                options.clear();
                options.add(move.home());
            } else if (!Collections.disjoint(move.sources(), sources)) {
                id = ir.select(ir.compare(Relation.EQUAL, selector, move.selector()), home, id);
                options.add(move.home());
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
