package dev.sugarcube.compiler.frontend.heap;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.JdkFields;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Lambda;
import dev.sugarcube.compiler.frontend.classfile.LambdaResolver;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Choice;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import java.lang.classfile.Opcode;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and writes fields: those of the kernel's own objects in its state, the host's through the captures. */
public final class Fields {
    private Fields() {}

    public static Instance allocate(Heap heap, State state, Class<?> type) {
        if (JdkTypes.isString(type) && type != StringBuilder.class) {
            throw Refusal.string();
        }
        List<Operand> fields = new ArrayList<>();
        for (Field field : Linker.instanceFields(type)) {
            fields.add(Operand.initial(field.getType()));
        }
        return heap.create(state, new Kind.Plain(type), fields);
    }

    public static @Nullable State access(Heap heap, State state, Opcode opcode, Field field) {
        if (opcode == Opcode.PUTSTATIC) {
            throw assignment("static", field);
        }
        if (opcode == Opcode.GETSTATIC) {
            Linker.initialize(field.getDeclaringClass());
            state.push(
                    isEmptyOptional(field)
                            ? allocate(heap, state, field.getDeclaringClass())
                            : heap.captures.readStatic(field));
            return state;
        }
        Operand assigned = opcode == Opcode.PUTFIELD ? state.pop() : null;
        Operand owners = Checks.nonNull(heap.ir, state, state.pop());
        if (owners == null) {
            return null;
        }
        if (JdkFields.isCache(field) && owners.options().stream().allMatch(Fields::isOfHost)) {
            if (assigned == null) {
                state.push(new Null());
            }
            return state;
        }
        if (owners.options().stream().anyMatch(owner -> TableRow.holds(heap, owner, field))) {
            return heap.forEachOption(state, owners, (path, owner) -> {
                if (owners instanceof Choice && field.getType().isPrimitive() && TableRow.holds(heap, owner, field)) {
                    heap.captures.tables.forbidFlags(heap.captures.tables.field(
                            TableRow.of(heap, path, owner).table(), field));
                }
                if (assigned != null) {
                    return write(heap, path, owner, field, assigned);
                }
                path.push(read(heap, path, owner, field));
                return path;
            });
        }
        if (assigned == null) {
            state.push(state.narrowed(Choices.map(heap.ir, owners, owner -> read(heap, state, owner, field))));
            return state;
        }
        for (Ref owner : owners.options()) {
            Operand earlier = owner instanceof Instance ? read(heap, state, owner, field) : assigned;
            write(
                    heap,
                    state,
                    owner,
                    field,
                    Choices.either(heap.ir, Choices.is(heap.ir, owners, owner), assigned, earlier));
        }
        return state;
    }

    private static @Nullable State write(Heap heap, State state, Ref owner, Field field, Operand value) {
        if (TableRow.is(owner) || (owner instanceof Captured object && heap.captures.packing.isPacked(object))) {
            return TableRow.of(heap, state, owner).write(state, field, value);
        }
        if (!(owner instanceof Instance instance)) {
            heap.captures.packing.assigned((Captured) owner);
            throw assignment("captured", field);
        }
        heap.valueObjects.assigned(instance);
        heap.packed.assigned(instance);
        heap.published.assigned(instance);
        if (!Modifier.isFinal(field.getModifiers()) && !isConstructing(heap, state, instance)) {
            heap.valueObjects.changed(instance.type());
        }
        state.set(place(instance, field), value);
        return state;
    }

    /** Whether an object existed before the launch. */
    public static boolean isOfHost(Ref ref) {
        return ref instanceof Captured || TableRow.is(ref);
    }

    private static boolean isConstructing(Heap heap, State state, Instance object) {
        return heap.ir.site().frame().getMethodName().equals(ConstantDescs.INIT_NAME)
                && object.equals(state.get(new State.Place(null, 0)));
    }

    public static Operand read(Heap heap, State state, Ref owner, Field field) {
        if (owner instanceof Instance(var _, Kind.Formatted(var format))) {
            return heap.captures.read(onHost(heap, format), field);
        }
        if (TableRow.holds(heap, owner, field)) {
            return TableRow.of(heap, state, owner).read(state, field);
        }
        return owner instanceof Instance instance
                ? requireNonNull(state.get(place(instance, field)))
                : heap.captures.read((Captured) owner, field);
    }

    /** The JDK's code reads a literal as it does a string of the host's. */
    private static Captured onHost(Heap heap, FormatString format) {
        String text = format.literal();
        if (text == null) {
            throw Refusal.string();
        }
        return heap.captures.named(text);
    }

    /** What a lambda in packed data calls. It adds what that lambda has captured to the list. */
    public static Lambda lambda(Heap heap, State state, Ref packed, List<Operand> captured) {
        Object sample =
                heap.captures.tables.sample(TableRow.of(heap, state, packed).table());
        if (sample == null) {
            throw Refusal.needsJvm(packed.type().getName());
        }
        Lambda lambda = LambdaResolver.identify(sample, null, null);
        for (int i = 0; i < lambda.captured(); i++) {
            captured.add(read(heap, state, packed, Linker.field(packed.type(), "arg$" + (i + 1))));
        }
        return lambda;
    }

    /** An instance's fields are those of its kind. */
    public static List<Operand> readAll(Heap heap, State state, Ref owner) {
        return owner instanceof Instance instance
                ? state.fields(instance)
                : Linker.instanceFields(owner.type()).stream()
                        .map(field -> read(heap, state, owner, field))
                        .toList();
    }

    public static State.Place place(Instance instance, Field field) {
        if (instance.kind() instanceof Kind.Slice) {
            throw Refusal.needsJvm(field.getDeclaringClass().getName());
        }
        if (instance.kind() instanceof Kind.Deferred) {
            throw new Refusal(
                    "A kernel cannot inspect or change a " + instance.type().getName()
                            + ", whose constructor needs the JVM",
                    "only throw or catch it, or use an exception whose constructor just stores its arguments.");
        }
        return new State.Place(instance, Linker.instanceFields(instance.type()).indexOf(field));
    }

    private static Refusal assignment(String kind, Field field) {
        return Refusal.race("A kernel cannot assign the " + kind + " field "
                + field.getDeclaringClass().getName() + "." + field.getName() + ": its items would race on it");
    }

    /** The empty optionals are private to the JDK, and any other that holds nothing will do. */
    private static boolean isEmptyOptional(Field field) {
        return field.getName().equals("EMPTY") && JdkTypes.isOptional(field.getDeclaringClass());
    }
}
