package dev.sugarcube.frontend;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.frontend.Operand.Primitive;
import dev.sugarcube.frontend.Operand.Ref;
import dev.sugarcube.ir.Label;
import dev.sugarcube.ir.Regions;
import dev.sugarcube.ir.Site;
import dev.sugarcube.ir.Stmt;
import dev.sugarcube.ir.Stmt.Block;
import dev.sugarcube.ir.Stmt.Break;
import dev.sugarcube.ir.Stmt.Continue;
import dev.sugarcube.ir.Stmt.Fail;
import dev.sugarcube.ir.Stmt.Loop;
import dev.sugarcube.ir.Temp;
import dev.sugarcube.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The top of a loop. The body is evaluated on a guess of what changes between passes, and again with a wider guess
 * until every path back fits it.
 */
final class LoopHead {
    private static final int MAX_ATTEMPTS = 64;

    private final Evaluation evaluation;
    private final State entry;
    private final Label label = new Label();

    /** The places that change, each with the references that it may hold. */
    private final Map<State.Place, Set<Ref>> varying = new LinkedHashMap<>();

    private final Residents residents;

    private boolean widened;

    LoopHead(Evaluation evaluation, State entry, BitSet assignedLocals) {
        this.evaluation = evaluation;
        this.entry = entry;
        this.residents = new Residents(evaluation, entry);
        assignedLocals.stream().mapToObj(slot -> new State.Place(null, slot)).forEach(place -> {
            if (entry.get(place) instanceof Primitive) {
                varying.put(place, Set.of());
            }
        });
    }

    /** Appends the loop. Every path through the body must end in {@link #repeat} or leave the loop. */
    void evaluate(Consumer<State> body) {
        Site site = evaluation.ir.site();
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            widened = false;
            State top = entry.copy();
            List<Temp> parameters = new ArrayList<>();
            List<Value> initial = valuesIn(entry);
            varying.forEach((place, options) -> {
                parameters.add(new Temp(initial.get(parameters.size()).type()));
                top.set(place, Evaluation.operand(parameters.getLast(), options));
            });
            List<Stmt> code = evaluation.ir.region(() -> body.accept(top));
            evaluation.ir.at(site);
            if (!widened) {
                requireExit(code);
                evaluation.ir.add(new Loop(label, parameters, initial, code));
                return;
            }
        }
        throw Residents.growing();
    }

    private void requireExit(List<Stmt> code) {
        Set<Label> inside = new HashSet<>(Set.of(label));
        Regions.all(code, Block.class).forEach(block -> inside.add(block.label()));
        Regions.all(code, Loop.class).forEach(loop -> inside.add(loop.label()));
        if (!Regions.any(
                code,
                stmt -> stmt instanceof Fail
                        || (stmt instanceof Break jump && !inside.contains(jump.label()))
                        || (stmt instanceof Continue next && !inside.contains(next.label())))) {
            throw new Refusal("This loop never ends, so it would hang the device", "give the loop a way out.");
        }
    }

    void repeat(State state) {
        int known = residents.count();
        residents.settle(state);
        widened |= residents.count() > known;
        for (State.Place place : entry.places()) {
            Operand first = requireNonNull(entry.get(place));
            Operand next = state.get(place);
            Set<Ref> options = varying.get(place);
            if (next != null && (options == null ? !next.equals(first) : !options.containsAll(next.options()))) {
                Set<Ref> wider = new LinkedHashSet<>(options == null ? first.options() : options);
                wider.addAll(next.options());
                varying.put(place, wider);
                widened = true;
            }
        }
        evaluation.ir.add(new Continue(label, valuesIn(state)));
    }

    private List<Value> valuesIn(State state) {
        List<Value> values = new ArrayList<>();
        for (State.Place place : varying.keySet()) {
            Operand operand = state.get(place);
            values.add(Evaluation.valueOrSelector(operand != null ? operand : requireNonNull(entry.get(place))));
        }
        return values;
    }
}
