package dev.sugarcube.compiler.frontend.heap;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Does for local arrays of primitives what {@link LoopCarriedObjects} does for objects. To move an array is to copy it, so
 * only those that an iteration has allocated are moved, each into a slot that is dead.
 */
final class LoopCarriedArrays {
    private static final int MAX_NEW_ARRAYS = 32;

    private final Heap heap;
    private final Builder ir;
    private final Set<Local> arrays = new LinkedHashSet<>();
    private int newArrays;

    LoopCarriedArrays(Heap heap, State entry) {
        this.heap = heap;
        this.ir = heap.ir;
        arrays.addAll(arraysIn(entry));
    }

    int count() {
        return arrays.size();
    }

    /** Changes the state so that it refers to no other arrays. */
    void moveToSlots(State state) {
        for (Local array : arraysIn(state)) {
            if (!arrays.contains(array)) {
                move(state, array);
            }
        }
    }

    private void move(State state, Local array) {
        if (array.array().isOfTile()) {
            throw new Refusal(
                    "A kernel cannot keep an accumulator, a tile or a pipeline for the next pass of the loop that makes it",
                    "make it before the loop; an accumulator starts afresh with fill or multiply.");
        }
        List<Local> slots = slotsFor(state, array);
        Value destination = Constant.of(slots.getLast().id());
        for (Local slot : slots.reversed().subList(1, slots.size())) {
            destination = ir.select(isInUse(state, slot), destination, Constant.of(slot.id()));
        }
        Operand chosen = Operand.of(destination, new LinkedHashSet<>(slots));
        ir.when(isInUse(state, array), () -> {
            for (Local slot : slots) {
                ir.when(Choices.is(ir, chosen, slot), () -> LocalArrays.copy(ir, array.array(), slot.array()));
            }
        });
        for (State.Place place : state.referencePlaces()) {
            Operand operand = requireNonNull(state.get(place));
            Set<Operand.Ref> others = new LinkedHashSet<>(operand.options());
            if (others.remove(array)) {
                state.set(
                        place,
                        others.isEmpty()
                                ? chosen
                                : Choices.either(
                                        ir,
                                        Choices.is(ir, operand, array),
                                        chosen,
                                        Operand.of(operand.value(), others)));
            }
        }
    }

    /** Slots of which at least one is dead whenever the array is in use. */
    private List<Local> slotsFor(State state, Local array) {
        Set<Value> own = selectorsOf(state, array);
        Set<Value> competitors = new HashSet<>(own);
        List<Local> slots = new ArrayList<>();
        for (Local other : arrays) {
            if (other.type() == array.type()
                    && !other.array().isOfTile()
                    && other.array().length() == array.array().length()
                    && !state.isHeldByCallers(other)) {
                Set<Value> selectors = selectorsOf(state, other);
                if (selectors.isEmpty() || (own.size() == 1 && selectors.equals(own))) {
                    return List.of(other);
                }
                if (!selectors.contains(Constant.of(other.id()))) {
                    competitors.addAll(selectors);
                    slots.add(other);
                }
            }
        }
        // A selector names one array at a time, and one of them names the array that is to move.
        return slots.size() >= competitors.size() ? slots.subList(0, competitors.size()) : List.of(newArray(array));
    }

    private Local newArray(Local like) {
        if (++newArrays > MAX_NEW_ARRAYS) {
            throw LoopCarriedObjects.growing();
        }
        Local array = LocalArrays.allocate(heap, like.type(), like.array().length());
        arrays.add(array);
        return array;
    }

    private Value isInUse(State state, Local array) {
        Value used = Constant.FALSE;
        for (Value selector : selectorsOf(state, array)) {
            used = ir.binary(BinaryOp.OR, used, ir.compare(Relation.EQUAL, selector, Constant.of(array.id())));
        }
        return used;
    }

    private static Set<Value> selectorsOf(State state, Local array) {
        Set<Value> selectors = new LinkedHashSet<>();
        for (State.Place place : state.referencePlaces()) {
            Operand operand = requireNonNull(state.get(place));
            if (operand.options().contains(array)) {
                selectors.add(operand.value());
            }
        }
        return selectors;
    }

    private static List<Local> arraysIn(State state) {
        return state.collectGarbage().stream()
                .filter(ref -> ref instanceof Local local
                        && (local.array().isPrivate() || local.array().isOfTile()))
                .map(Local.class::cast)
                .toList();
    }
}
