package dev.sugarcube.frontend;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.frontend.Operand.Captured;
import dev.sugarcube.frontend.Operand.Instance;
import java.lang.classfile.Opcode;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and writes fields: those of the kernel's own objects in its state, the host's through the captures. */
final class Fields {
    private Fields() {}

    static Instance allocate(Evaluation evaluation, State state, Class<?> type) {
        if (Throws.isText(type) && !evaluation.throwing) {
            throw Refusal.string();
        }
        List<Operand> fields = new ArrayList<>();
        for (Field field : Linker.instanceFields(type)) {
            fields.add(Operand.initial(field.getType()));
        }
        return evaluation.instance(state, type, fields.size(), fields);
    }

    static @Nullable State access(Evaluation evaluation, State state, Opcode opcode, Field field) {
        if (opcode == Opcode.PUTSTATIC) {
            throw assignment("static", field);
        }
        if (opcode == Opcode.GETSTATIC) {
            Linker.initialize(field.getDeclaringClass());
            state.push(evaluation.captures.readStatic(field));
            return state;
        }
        Operand assigned = opcode == Opcode.PUTFIELD ? state.pop() : null;
        return evaluation.dereference(state, state.pop(), (path, owner) -> {
            if (owner instanceof Instance instance) {
                if (assigned == null) {
                    path.push(requireNonNull(path.get(place(instance, field))));
                } else {
                    path.set(place(instance, field), assigned);
                }
            } else if (assigned == null) {
                path.push(evaluation.captures.read((Captured) owner, field));
            } else {
                throw assignment("captured", field);
            }
            return path;
        });
    }

    static State.Place place(Instance instance, Field field) {
        return new State.Place(instance, Linker.instanceFields(instance.type()).indexOf(field));
    }

    private static Refusal assignment(String kind, Field field) {
        return Refusal.race("A kernel cannot assign the " + kind + " field "
                + field.getDeclaringClass().getName() + "." + field.getName() + ": its items would race on it");
    }
}
