package dev.sugarcube.frontend;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.frontend.Operand.Instance;
import dev.sugarcube.frontend.Operand.Local;
import dev.sugarcube.frontend.Operand.Primitive;
import dev.sugarcube.frontend.Operand.Ref;
import dev.sugarcube.ir.Constant;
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
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The top of a loop. The body is evaluated on a guess of what changes between passes, and again with a wider guess
 * until every path back fits it. An object made in one pass and kept for the next takes the place of one that nothing
 * refers to any more, so the loop needs only a fixed set of them.
 */
final class LoopHead {
    private static final int MAX_ATTEMPTS = 64;

    private final Evaluation evaluation;
    private final State entry;
    private final Label label = new Label();

    /** The places that change, each with the references that it may hold. */
    private final Map<State.Place, Set<Ref>> varying = new LinkedHashMap<>();

    /** The objects that may exist at the top of a pass. */
    private final Set<Ref> residents;

    private boolean widened;

    LoopHead(Evaluation evaluation, State entry, BitSet assignedLocals) {
        this.evaluation = evaluation;
        this.entry = entry;
        this.residents = entry.collectGarbage();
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
        throw new Refusal(
                "A kernel cannot keep a growing number of objects from one pass of a loop to the next",
                "keep the data in an array of primitives.");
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
        State settled = settle(state);
        for (State.Place place : entry.places()) {
            Operand first = requireNonNull(entry.get(place));
            Operand next = settled.get(place);
            Set<Ref> options = varying.get(place);
            if (next != null && (options == null ? !next.equals(first) : !options.containsAll(next.options()))) {
                Set<Ref> wider = new LinkedHashSet<>(options == null ? first.options() : options);
                wider.addAll(next.options());
                varying.put(place, wider);
                widened = true;
            }
        }
        evaluation.ir.add(new Continue(label, valuesIn(settled)));
    }

    private List<Value> valuesIn(State state) {
        List<Value> values = new ArrayList<>();
        for (State.Place place : varying.keySet()) {
            Operand operand = state.get(place);
            values.add(Evaluation.valueOrSelector(operand != null ? operand : requireNonNull(entry.get(place))));
        }
        return values;
    }

    /** The state with each object that was made in this pass moved into a vacant resident. */
    private State settle(State state) {
        Set<Ref> alive = state.collectGarbage();
        Map<Ref, Ref> moves = new HashMap<>();
        for (Ref ref : alive) {
            if (evaluation.isAllocation(ref) && !residents.contains(ref)) {
                Ref home = residents.stream()
                        .filter(resident -> !alive.contains(resident) && !moves.containsValue(resident))
                        .filter(resident -> evaluation.isAllocation(resident) && sameShape(resident, ref))
                        .findFirst()
                        .orElseGet(() -> newResident(ref, state));
                moves.put(ref, home);
                if (ref instanceof Local from && home instanceof Local to) {
                    LocalArrays.copy(evaluation.ir, from.array(), to.array());
                } else if (ref instanceof Instance from && home instanceof Instance to) {
                    state.setFields(to, state.fields(from));
                }
            }
        }
        for (State.Place place : moves.isEmpty() ? List.<State.Place>of() : state.places()) {
            Operand operand = requireNonNull(state.get(place));
            if (operand.options().stream().anyMatch(moves::containsKey)) {
                Value selector = evaluation.ask(
                        operand, ref -> Constant.of(moves.getOrDefault(ref, ref).id()));
                Set<Ref> options = new LinkedHashSet<>();
                operand.options().forEach(ref -> options.add(moves.getOrDefault(ref, ref)));
                state.set(place, Evaluation.operand(selector, options));
            }
        }
        return state;
    }

    private static boolean sameShape(Ref first, Ref second) {
        return first.type() == second.type()
                && (first instanceof Local a && second instanceof Local b
                        ? a.array().length() == b.array().length()
                        : ((Instance) first).shape().equals(((Instance) second).shape()));
    }

    private Ref newResident(Ref like, State state) {
        Ref resident;
        if (like instanceof Instance instance) {
            List<Operand> blank = state.fields(instance).stream()
                    .map(field -> field instanceof Primitive(var value)
                            ? new Primitive(Constant.zero(value.type()))
                            : (Operand) Operand.NULL)
                    .toList();
            resident = evaluation.instance(entry, instance.type(), instance.shape(), blank);
        } else {
            resident = LocalArrays.allocate(
                    evaluation, like.type(), ((Local) like).array().length());
        }
        residents.add(resident);
        widened = true;
        return resident;
    }
}
