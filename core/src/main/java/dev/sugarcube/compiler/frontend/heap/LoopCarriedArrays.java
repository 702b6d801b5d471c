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
 * The arrays of primitives among a loop's {@link LoopCarriedObjects}. To move an array is to copy it, so only those that a pass
 * has made are moved, each into a resident that nothing refers to any more.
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
    void settle(State state) {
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
        List<Local> homes = homesFor(state, array);
        Value destination = Constant.of(homes.getLast().id());
        for (Local home : homes.reversed().subList(1, homes.size())) {
            destination = ir.select(isInUse(state, home), destination, Constant.of(home.id()));
        }
        Operand chosen = Operand.of(destination, new LinkedHashSet<>(homes));
        ir.when(isInUse(state, array), () -> {
            for (Local home : homes) {
                ir.when(Choices.is(ir, chosen, home), () -> LocalArrays.copy(ir, array.array(), home.array()));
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

    /** Residents of which at least one is vacant whenever the array is in use. */
    private List<Local> homesFor(State state, Local array) {
        Set<Value> own = selectorsOf(state, array);
        Set<Value> rivals = new HashSet<>(own);
        List<Local> homes = new ArrayList<>();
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
                    rivals.addAll(selectors);
                    homes.add(other);
                }
            }
        }
        // A selector names one array at a time, and one of them names the array that is to move.
        return homes.size() >= rivals.size() ? homes.subList(0, rivals.size()) : List.of(newArray(array));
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
