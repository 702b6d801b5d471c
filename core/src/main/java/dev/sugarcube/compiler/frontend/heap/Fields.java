package dev.sugarcube.compiler.frontend.heap;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.intrinsics.JdkIntrinsics;
import dev.sugarcube.compiler.frontend.intrinsics.Strings;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import java.lang.classfile.Opcode;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and writes fields: those of the kernel's own objects in its state, the host's through the captures. */
public final class Fields {
    private Fields() {}

    public static Instance allocate(Evaluation evaluation, State state, Class<?> type) {
        if (Strings.isText(type) && type != StringBuilder.class) {
            throw Refusal.string();
        }
        List<Operand> fields = new ArrayList<>();
        for (Field field : Linker.instanceFields(type)) {
            fields.add(Operand.initial(field.getType()));
        }
        return evaluation.instance(state, type, fields.size(), fields);
    }

    public static @Nullable State access(Evaluation evaluation, State state, Opcode opcode, Field field) {
        if (opcode == Opcode.PUTSTATIC) {
            throw assignment("static", field);
        }
        if (opcode == Opcode.GETSTATIC) {
            Linker.initialize(field.getDeclaringClass());
            state.push(
                    JdkIntrinsics.isEmptyOptional(field)
                            ? allocate(evaluation, state, field.getDeclaringClass())
                            : evaluation.captures.readStatic(field));
            return state;
        }
        Operand assigned = opcode == Opcode.PUTFIELD ? state.pop() : null;
        Operand owners = evaluation.requireNonNull(state, state.pop());
        if (owners == null) {
            return null;
        }
        if (assigned == null) {
            state.push(state.narrowed(evaluation.choose(owners, owner -> read(evaluation, state, owner, field))));
            return state;
        }
        for (Ref owner : owners.options()) {
            if (owner instanceof Instance instance) {
                evaluation.copies.assigned(instance);
                Operand earlier = read(evaluation, state, instance, field);
                state.set(place(instance, field), evaluation.either(evaluation.is(owners, owner), assigned, earlier));
            } else {
                throw assignment("captured", field);
            }
        }
        return state;
    }

    public static Operand read(Evaluation evaluation, State state, Ref owner, Field field) {
        return owner instanceof Instance instance
                ? requireNonNull(state.get(place(instance, field)))
                : evaluation.captures.read((Captured) owner, field);
    }

    public static List<Operand> readAll(Evaluation evaluation, State state, Ref owner) {
        return owner instanceof Instance instance
                ? state.fields(instance)
                : Linker.instanceFields(owner.type()).stream()
                        .map(field -> read(evaluation, state, owner, field))
                        .toList();
    }

    public static State.Place place(Instance instance, Field field) {
        return new State.Place(instance, Linker.instanceFields(instance.type()).indexOf(field));
    }

    private static Refusal assignment(String kind, Field field) {
        return Refusal.race("A kernel cannot assign the " + kind + " field "
                + field.getDeclaringClass().getName() + "." + field.getName() + ": its items would race on it");
    }
}
