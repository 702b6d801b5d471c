package dev.sugarcube.compiler.frontend.heap;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Tells what exists before a recursion from what its calls make. The former is <em>fixed</em>: all calls share it. Of the
 * latter each call has its own, and passes copies.
 */
public final class Boundary {
    /** In elements, each of which is a value of its own as it crosses a call. */
    private static final int MAX_COPIED_LENGTH = 256;

    private record ArrayForm(Class<?> type, int length) {}

    final Heap heap;
    private final State entry;
    private final List<Ref> existing;
    private final Set<Ref> fixed;
    private final Set<Value> values = new HashSet<>();

    /** Counts the evaluations of the recursion, and tells whether a guess of the present one has proved too narrow. */
    int attempt;

    boolean isWidened;

    public Boundary(Heap heap, State caller, List<Operand> arguments) {
        this.heap = heap;
        this.entry = caller.copy();
        arguments.forEach(entry::push);
        this.existing = entry.collectGarbage();
        this.fixed = new HashSet<>(existing);
        entry.places()
                .forEach(place -> values.add(requireNonNull(entry.get(place)).value()));
        // What a caller holds is never moved or collected.
        existing.forEach(entry::push);
    }

    public void startAttempt() {
        attempt++;
        isWidened = false;
    }

    public boolean isWidened() {
        return isWidened;
    }

    /** Notes that the attempt at hand must be made again. */
    public void widen() {
        isWidened = true;
    }

    /** The state before the outermost call, with all fixed objects on its stack. */
    public State entry() {
        return entry.copy();
    }

    /** The fields of fixed objects that no longer hold what they did before the outermost call. */
    public List<State.Place> changedIn(State state) {
        List<State.Place> changed = new ArrayList<>();
        for (Ref ref : existing) {
            if (ref instanceof Instance object && !state.agreesOn(object, entry.fields(object))) {
                entry.placesIn(object).stream()
                        .filter(place -> !requireNonNull(entry.get(place)).equals(state.get(place)))
                        .forEach(changed::add);
            }
        }
        return changed;
    }

    /** Whether all calls can use the value. */
    boolean isFixed(Value value) {
        return !(value instanceof Temp) || values.contains(value);
    }

    public boolean isFixed(Ref ref) {
        return fixed.contains(ref)
                || !(ref instanceof Instance
                        || (ref instanceof Local local && local.array().isPrivate()));
    }

    /** Equal for objects or arrays of which one can stand for another. */
    public Object formOf(Ref made) {
        return made instanceof Local local
                ? new ArrayForm(local.type(), local.array().length())
                : ((Instance) made).kind();
    }

    /** Whether nothing can tell a copy from the original. */
    boolean isValue(Ref made) {
        return made instanceof Instance object
                && (object.kind() instanceof Kind.Formatted || heap.valueObjects.copies(object));
    }

    /** An object's fields, or an array's elements. */
    public List<Operand> contentsOf(State state, Ref made) {
        if (!(made instanceof Local(var _, var type, var array))) {
            heap.published.replaced(List.of(made));
            return state.fields((Instance) made);
        }
        if (array.length() > MAX_COPIED_LENGTH) {
            throw Refusal.tooLarge(
                    "A recursive method cannot keep its own " + type.getSimpleName() + " of length " + array.length()
                            + " across a call: the limit is " + MAX_COPIED_LENGTH + " elements",
                    "make the array before the recursion starts, and pass it down.");
        }
        List<Operand> elements = new ArrayList<>();
        for (int i = 0; i < array.length(); i++) {
            elements.add(new Primitive(heap.ir.load(array, Constant.of(i))));
        }
        return elements;
    }

    public void setContents(State state, Ref made, List<Operand> contents) {
        if (made instanceof Local local) {
            for (int i = 0; i < contents.size(); i++) {
                heap.ir.store(local.array(), Constant.of(i), contents.get(i).value());
            }
        } else {
            state.setFields((Instance) made, contents);
        }
    }

    Ref create(State state, Object form, List<Operand> contents) {
        Ref made = form instanceof ArrayForm(var type, var length)
                ? LocalArrays.allocate(heap, type, length)
                : new Instance(heap.newId(), (Kind) form);
        setContents(state, made, contents);
        return made;
    }

    /** The refusal of a use that would tell a mutable object from its copy. */
    public static Refusal cannotCopy(Ref made, String use) {
        return new Refusal(
                "A recursive method cannot " + use + " a mutable " + made.type().getSimpleName()
                        + " that the recursion has made",
                "make the object before the recursion starts; or use a record, and do not compare it with ==.");
    }

    public static Refusal growing() {
        return new Refusal(
                "A recursive method cannot pass on a growing number of objects, such as a list, a tree or a chain of"
                        + " exceptions",
                "keep the data in arrays of primitives that are created before the recursion starts, and wrap an"
                        + " exception only outside it.");
    }
}
