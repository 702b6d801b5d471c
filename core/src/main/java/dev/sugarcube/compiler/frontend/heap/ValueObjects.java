package dev.sugarcube.compiler.frontend.heap;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DoubleVec;
import dev.sugarcube.FloatVec;
import dev.sugarcube.IntVec;
import dev.sugarcube.Layout;
import dev.sugarcube.LongVec;
import dev.sugarcube.Tensor;
import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.routines.tiles.common.RowParts;
import dev.sugarcube.routines.values.Lanes;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Treats immutable objects as values. Where a place may hold any of several, it gets one copy with the fields of
 * whichever it is, and so a record costs what its fields would. Only {@code ==}, or a constructor that lets its object
 * escape, could tell; either starts the evaluation again with no copies of that class.
 */
public final class ValueObjects {
    private static final ClassValue<Boolean> IS_IMMUTABLE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return !JdkTypes.isString(type)
                    && Linker.instanceFields(type).stream().allMatch(field -> Modifier.isFinal(field.getModifiers()));
        }
    };

    /** These would be records, if that did not export their fields. */
    private static final Set<Class<?>> API_VALUES =
            Set.of(FloatVec.class, IntVec.class, LongVec.class, DoubleVec.class, Tensor.class, Layout.class);

    private final Heap heap;
    private final Set<Class<?>> withIdentity;
    private final Set<Class<?>> copiedTypes = new HashSet<>();
    private final Set<Class<?>> changedTypes = new HashSet<>();
    private final Set<Class<?>> typesCopiedFromHost = new HashSet<>();
    private final Set<Ref> originals = new HashSet<>();

    public ValueObjects(Heap heap, SpeculationLog speculations) {
        this.heap = heap;
        this.withIdentity = speculations.withIdentity;
    }

    /** Is told of a class whose objects the kernel has as copies. */
    void copied(Class<?> type) {
        copiedTypes.add(type);
    }

    /** Is told of each {@code ==} between objects of one class. */
    void compared(Class<?> type) {
        if (copiedTypes.contains(type)) {
            SpeculationLog.restartIfNew(withIdentity, type);
        }
    }

    /** Is told of each object of the kernel's that the host gets, which must be no copy of one that the host has. */
    void stored(Class<?> type) {
        boolean isMutable = !IS_IMMUTABLE.get(type);
        if (isMutable || (typesCopiedFromHost.contains(type) && !JdkTypes.isBox(type))) {
            compared(type);
        }
    }

    /** Is told of each assignment to a field. */
    void assigned(Instance owner) {
        if (originals.contains(owner)) {
            SpeculationLog.restartIfNew(withIdentity, owner.type());
        }
    }

    public static boolean isImmutable(Instance object) {
        return switch (object.kind()) {
            case Kind.Plain(var type) -> IS_IMMUTABLE.get(type);
            case Kind.Closure _, Kind.Row _, Kind.Flat _, Kind.Counter _, Kind.Stored _, Kind.Slice _ -> true;
            case Kind.ReferenceArray _, Kind.Packed _, Kind.SharedRecords _, Kind.Formatted _, Kind.Deferred _ -> false;
        };
    }

    /** Is told of each assignment to a field, other than by the object's own constructor. */
    void changed(Class<?> type) {
        changedTypes.add(type);
        compared(type);
    }

    /**
     * Whether an object can be copied across a recursive call. If so, it counts as copied from now on. Fields that the kernel
     * never changes are as good as final here.
     */
    boolean copies(Instance object) {
        Class<?> type = object.type();
        boolean staysSame = object.kind() instanceof Kind.Plain
                && !Libraries.actsForCaller(type.getName())
                && !Throwable.class.isAssignableFrom(type)
                && !changedTypes.contains(type)
                && !withIdentity.contains(type);
        if (!staysSame && kindOf(object) == null) {
            return false;
        }
        copiedTypes.add(object.type());
        originals.add(object);
        return true;
    }

    /** The kind of an object that can be copied, or null. */
    private @Nullable Kind kindOf(Ref ref) {
        boolean keepsIdentity = ref instanceof Captured object && heap.captures.packing.isPacked(object);
        return keepsIdentity || (withIdentity.contains(ref.type()) && !TableRow.is(ref)) ? null : immutableKind(ref);
    }

    static @Nullable Kind immutableKind(Ref ref) {
        Class<?> type = ref.type();
        if (ref instanceof Instance instance) {
            return isImmutable(instance) ? instance.kind() : null;
        }
        boolean isReadable = type.isRecord()
                ? Linker.instanceFields(type).stream().allMatch(Field::trySetAccessible)
                : API_VALUES.contains(type) || (JdkTypes.isBox(type) && type != Boolean.class);
        return isReadable ? new Kind.Plain(type) : null;
    }

    /**
     * The objects that can be copied, by kind. A linked structure is copied only down to its next link, unless it is one of
     * the API's own short chains, which stand for a vector's lanes and a tensor's axes.
     */
    private Map<Kind, Set<Ref>> byKind(Collection<Ref> options, Set<Kind> outer) {
        Map<Kind, Set<Ref>> kinds = new LinkedHashMap<>();
        for (Ref option : options) {
            Kind kind = kindOf(option);
            if (kind != null
                    && (!outer.contains(kind)
                            || kind.type().getPackage() == Lanes.class.getPackage()
                            || kind.type() == RowParts.class)) {
                kinds.computeIfAbsent(kind, _ -> new LinkedHashSet<>()).add(option);
            }
        }
        return kinds;
    }

    /** Gives a place copies that nothing else refers to. */
    public void separate(State state, State.Place place) {
        separate(state, place, Set.of());
    }

    private void separate(State state, State.Place place, Set<Kind> outer) {
        Operand operand = state.get(place);
        if (operand == null || operand instanceof Primitive) {
            return;
        }
        byKind(operand.options(), outer).forEach((kind, sources) -> {
            Instance copy = new Instance(heap.newId(), kind);
            replace(state, place, sources, copy);
            state.placesIn(copy).forEach(field -> separate(state, field, with(outer, kind)));
        });
    }

    /**
     * Makes paths that are about to meet agree on one object of each kind at a place.
     *
     * @param onPath runs an action on a state, so that the code that it emits ends that state's path
     */
    void unite(List<State> states, State.Place place, BiConsumer<State, Runnable> onPath) {
        unite(states, place, onPath, Set.of());
    }

    private void unite(List<State> states, State.Place place, BiConsumer<State, Runnable> onPath, Set<Kind> outer) {
        Set<Operand> operands = new LinkedHashSet<>();
        for (State state : states) {
            Operand operand = state.get(place);
            if (operand instanceof Primitive) {
                return;
            }
            if (operand != null) {
                operands.add(operand);
            }
        }
        if (operands.size() < 2) {
            return;
        }
        List<Ref> options =
                operands.stream().flatMap(operand -> operand.options().stream()).toList();
        byKind(options, outer).forEach((kind, sources) -> {
            if (sources.size() < 2) {
                return;
            }
            Instance copy = new Instance(heap.newId(), kind);
            Set<State.Place> fields = new LinkedHashSet<>();
            for (State state : states) {
                onPath.accept(state, () -> replace(state, place, sources, copy));
                fields.addAll(state.placesIn(copy));
            }
            fields.forEach(field -> unite(states, field, onPath, with(outer, kind)));
        });
    }

    private void replace(State state, State.Place place, Set<Ref> sources, Instance copy) {
        Operand operand = state.get(place);
        Set<Ref> present = new LinkedHashSet<>(operand == null ? List.of() : operand.options());
        present.retainAll(sources);
        if (operand == null || present.isEmpty()) {
            return;
        }
        if (!TableRow.is(copy)) {
            copiedTypes.add(copy.type());
        }
        if (present.stream().anyMatch(Captured.class::isInstance)) {
            typesCopiedFromHost.add(copy.type());
        }
        originals.addAll(present);
        Map<Ref, List<Operand>> contents = new HashMap<>();
        present.forEach(source -> contents.put(source, Fields.readAll(heap, state, source)));
        Operand source = Operand.of(operand.value(), present);
        state.setFields(copy, Choices.mapFields(heap.ir, source, ref -> requireNonNull(contents.get(ref))));
        state.set(place, Choices.map(heap.ir, operand, ref -> present.contains(ref) ? copy : ref));
    }

    private static Set<Kind> with(Set<Kind> kinds, Kind another) {
        Set<Kind> more = new HashSet<>(kinds);
        more.add(another);
        return more;
    }
}
