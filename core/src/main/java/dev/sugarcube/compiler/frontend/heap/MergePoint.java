package dev.sugarcube.compiler.frontend.heap;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A point where paths meet. It becomes a block, whose results are the phis: whatever differs between the paths' states. */
public final class MergePoint {
    private final Heap heap;
    private final Label label = new Label();
    private final IdentityHashMap<Stmt, State> arrivals = new IdentityHashMap<>();

    private MergePoint(Heap heap) {
        this.heap = heap;
    }

    /** Evaluates paths that each arrive at the merge point or end elsewhere, and returns the state there if any arrives. */
    public static @Nullable State of(Heap heap, Consumer<MergePoint> paths) {
        MergePoint merge = new MergePoint(heap);
        return merge.finish(heap.ir.region(() -> paths.accept(merge)));
    }

    public void arrive(@Nullable State state) {
        if (state != null) {
            // The values are filled in once every arrival is known.
            Break jump = new Break(label, new ArrayList<>());
            arrivals.put(jump, state);
            heap.ir.add(jump);
        }
    }

    private @Nullable State finish(List<Stmt> body) {
        // A loop that was evaluated more than once leaves arrivals that are not in the code.
        List<Break> jumps = new ArrayList<>();
        boolean onlyEnds = arrivals.size() == 1 && !body.isEmpty() && arrivals.containsKey(body.getLast());
        Regions.forEach(onlyEnds ? List.of(body.getLast()) : body, stmt -> {
            if (stmt instanceof Break jump && jump.label() == label) {
                jumps.add(jump);
            }
        });
        List<State> states =
                jumps.stream().map(jump -> requireNonNull(arrivals.get(jump))).toList();
        if (states.isEmpty() || (states.size() == 1 && body.getLast() == jumps.getFirst())) {
            heap.ir.addAll(states.isEmpty() ? body : body.subList(0, body.size() - 1));
            return states.isEmpty() ? null : states.getFirst();
        }
        states.forEach(State::collectGarbage);
        uniteValueObjects(states, jumps, body);
        Set<Value> definedInside = new HashSet<>();
        Regions.forEach(body, stmt -> definedInside.addAll(stmt.defined()));
        State merged = states.getFirst().copy();
        states.subList(1, states.size()).forEach(merged::meet);
        List<Temp> results = new ArrayList<>();
        for (State.Place place : merged.places(
                (instance, fields) -> differ(states, instance, fields) || isAnyIn(fields, definedInside))) {
            List<@Nullable Value> incoming = new ArrayList<>();
            Set<Ref> options = new LinkedHashSet<>();
            for (State state : states) {
                Operand operand = state.get(place);
                incoming.add(operand == null ? null : operand.value());
                options.addAll(operand == null ? List.of() : operand.options());
            }
            List<Value> distinct =
                    incoming.stream().filter(Objects::nonNull).distinct().toList();
            Value value = distinct.getFirst();
            if (distinct.size() > 1 || definedInside.contains(value)) {
                results.add(new Temp(value.type()));
                value = results.getLast();
                heap.constants.recordPhi(results.getLast(), distinct, body);
                for (int i = 0; i < jumps.size(); i++) {
                    jumps.get(i).values().add(Objects.requireNonNullElse(incoming.get(i), Constant.zero(value.type())));
                }
            }
            merged.set(place, Operand.of(value, options));
        }
        heap.ir.add(new Block(label, results, body));
        return merged;
    }

    private static boolean differ(List<State> states, Instance instance, List<Operand> fields) {
        for (State state : states) {
            if (!state.agreesOn(instance, fields)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isAnyIn(List<Operand> fields, Set<Value> values) {
        for (Operand field : fields) {
            if (field.value() instanceof Temp temp && values.contains(temp)) {
                return true;
            }
        }
        return false;
    }

    private void uniteValueObjects(List<State> states, List<Break> jumps, List<Stmt> body) {
        Set<State.Place> places = new LinkedHashSet<>();
        states.forEach(state -> places.addAll(state.places((instance, fields) -> differ(states, instance, fields))));
        IdentityHashMap<Stmt, List<Stmt>> endings = new IdentityHashMap<>();
        for (State.Place place : places) {
            heap.valueObjects.unite(
                    states,
                    place,
                    (state, action) -> endings.computeIfAbsent(jumps.get(states.indexOf(state)), _ -> new ArrayList<>())
                            .addAll(heap.ir.region(action)));
        }
        if (!endings.isEmpty()) {
            insert(endings, body);
            states.forEach(State::collectGarbage);
        }
    }

    /** Puts code before each of the given jumps. */
    private static void insert(IdentityHashMap<Stmt, List<Stmt>> endings, List<Stmt> region) {
        region.forEach(stmt -> stmt.regions().forEach(inner -> insert(endings, inner)));
        if (!region.isEmpty() && endings.containsKey(region.getLast())) {
            region.addAll(region.size() - 1, endings.get(region.getLast()));
        }
    }
}
