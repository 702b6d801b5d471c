package dev.sugarcube.compiler.frontend.eval;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.heap.LoopCarriedObjects;
import dev.sugarcube.compiler.frontend.heap.ValueObjects;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Finds a loop's phis by optimistic iteration. The body is evaluated on a guess of what changes between iterations, and again
 * with a wider guess until every back edge fits it.
 */
final class LoopFixpoint {
    private static final int MAX_ATTEMPTS = 64;

    private final Heap heap;
    private final Unrolling unrolling;
    private final State entry;
    private final Label label = new Label();

    /** The places that change, each with the references that it may hold. */
    private final Map<State.Place, Set<Ref>> varying = new LinkedHashMap<>();

    private final Unrolling.Loop loop;

    /** The places that the loop may assign. Each has its own copy of an immutable object. */
    private final List<State.Place> assignable = new ArrayList<>();

    private final LoopCarriedObjects carried;

    private boolean widened;

    LoopFixpoint(Heap heap, Unrolling unrolling, State entry, Unrolling.Loop loop, BitSet assignedLocals) {
        this.heap = heap;
        this.unrolling = unrolling;
        this.entry = entry;
        this.loop = loop;
        entry.collectGarbage();
        for (State.Place place : entry.places()) {
            if (place.owner() == null ? assignedLocals.get(place.index()) : !ValueObjects.isImmutable(place.owner())) {
                assignable.add(place);
                heap.valueObjects.separate(entry, place);
                if (place.owner() == null && entry.get(place) instanceof Primitive) {
                    varying.put(place, Set.of());
                }
            }
        }
        this.carried = new LoopCarriedObjects(heap, entry);
    }

    /**
     * Appends the loop and returns true, unless its body shows that it should be unrolled. Every path through the body
     * must end in {@link #repeat} or leave the loop.
     */
    boolean evaluate(LoopSummary summary, Consumer<State> body) {
        Map<State.Place, LoopSummary.FieldOf> fields = LoopSummary.fieldsIn(entry);
        fields.forEach((place, field) -> {
            if (summary.changed.contains(field)) {
                varying.put(place, Set.of());
            }
        });

        boolean appended = guess(top -> {
            summary.rewind();
            body.accept(top);
        });

        fields.keySet().retainAll(varying.keySet());
        summary.changed.addAll(fields.values());
        return appended;
    }

    private boolean guess(Consumer<State> body) {
        Site site = heap.ir.site();
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            widened = false;
            State top = entry.copy();
            List<Temp> parameters = new ArrayList<>();
            List<Value> initial = valuesIn(entry);
            varying.forEach((place, options) -> {
                Value first = initial.get(parameters.size());
                parameters.add(new Temp(first.type()));
                unrolling.addCounter(parameters.getLast(), first, loop);
                top.set(place, Operand.of(parameters.getLast(), options));
            });
            List<Stmt> code = heap.ir.region(() -> heap.repeatedly(() -> body.accept(top)));
            heap.ir.at(site);
            if (unrolling.isWanted(loop)) {
                return false;
            }
            if (!widened) {
                Loop rolled = new Loop(label, parameters, initial, code);
                requireExit(rolled);
                heap.ir.add(rolled);
                return true;
            }
        }
        throw LoopCarriedObjects.growing();
    }

    private static void requireExit(Loop loop) {
        if (Regions.exits(List.of(loop)).isEmpty()
                && !Regions.any(loop.body(), stmt -> stmt instanceof Fail fail && !fail.isMark())) {
            throw new Refusal("This loop never ends, so it would hang the device", "give the loop a way out.");
        }
    }

    void repeat(State state) {
        assignable.forEach(place -> heap.valueObjects.separate(state, place));
        int known = carried.count();
        carried.moveToSlots(state);
        widened |= carried.count() > known;
        for (State.Place place : entry.places()) {
            Operand first = requireNonNull(entry.get(place));
            Operand next = state.get(place);
            Set<Ref> options = varying.get(place);
            boolean isBlank = first instanceof Ref && carried.isUnusedAtEntry(place);
            if (next != null
                    && (options == null ? isBlank || !next.equals(first) : !options.containsAll(next.options()))) {
                Set<Ref> wider = new LinkedHashSet<>(options != null ? options : isBlank ? List.of() : first.options());
                for (Ref option : next.options()) {
                    if (option instanceof Captured object && !wider.contains(option)) {
                        heap.captures.packing.advanced(wider, object);
                    }
                }
                wider.addAll(next.options());
                varying.put(place, wider);
                widened = true;
            }
        }
        heap.ir.add(new Continue(label, valuesIn(state)));
    }

    private List<Value> valuesIn(State state) {
        List<Value> values = new ArrayList<>();
        for (State.Place place : varying.keySet()) {
            Operand operand = state.get(place);
            values.add((operand != null ? operand : requireNonNull(entry.get(place))).value());
        }
        return values;
    }
}
