package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.heap.Fields;
import dev.sugarcube.compiler.frontend.heap.MergePoint;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The {@code equals}, {@code hashCode} and {@code toString} that a record gets from {@link java.lang.runtime.ObjectMethods}. */
final class RecordMethods {
    private RecordMethods() {}

    static @Nullable State invoke(
            Evaluator evaluator, State state, String name, Class<?> type, List<Operand> arguments) {
        List<Field> components = Arrays.stream(type.getRecordComponents())
                .map(component -> Linker.field(type, component.getName()))
                .toList();
        return switch (name) {
            case "equals" ->
                evaluator.heap().dereference(state, arguments.getFirst(), (path, self) -> {
                    Operand other = arguments.getLast();
                    return evaluator
                            .heap()
                            .forEachOption(
                                    path, other, (inner, that) -> compare(evaluator, inner, components, self, that));
                });
            case "hashCode" ->
                evaluator
                        .heap()
                        .dereference(
                                state, arguments.getFirst(), (path, self) -> hash(evaluator, path, components, self));
            default ->
                evaluator
                        .heap()
                        .dereference(
                                state, arguments.getFirst(), (path, self) -> show(evaluator, path, components, self));
        };
    }

    private static @Nullable State show(Evaluator evaluator, State state, List<Field> components, Ref self) {
        List<Strings.Piece> pieces = new ArrayList<>(
                List.of(Strings.literal(evaluator, state, self.type().getSimpleName() + "[")));
        for (Field field : components) {
            pieces.add(Strings.literal(evaluator, state, (pieces.size() > 1 ? ", " : "") + field.getName() + "="));
            pieces.add(new Strings.Piece(
                    Fields.read(evaluator.heap(), state, self, field),
                    field.getType().isPrimitive()
                            ? ClassDesc.ofDescriptor(field.getType().descriptorString())
                            : ConstantDescs.CD_Object));
        }
        pieces.add(Strings.literal(evaluator, state, "]"));
        return Strings.pushJoined(evaluator, state, pieces);
    }

    private static @Nullable State compare(
            Evaluator evaluator, State start, List<Field> components, Ref self, Ref other) {
        Builder ir = evaluator.ir();
        if (self.type() != other.type()) {
            start.push(Constant.of(0));
            return start;
        }
        return MergePoint.of(evaluator.heap(), join -> {
            State state = hold(start, self, other);
            for (Field field : components) {
                boolean isPrimitive = field.getType().isPrimitive();
                State compared = call(evaluator, state, field, isPrimitive ? "compare" : "equals", self, other);
                if (compared == null) {
                    return;
                }
                Value differs = ir.compare(
                        isPrimitive ? Relation.NOT_EQUAL : Relation.EQUAL, compared.popValue(), Constant.of(0));
                ir.when(differs, () -> join.arrive(release(compared.copy(), 2, Constant.of(0))));
                if (!ir.isReachable()) {
                    return;
                }
                state = compared;
            }
            join.arrive(release(state, 2, Constant.of(1)));
        });
    }

    private static @Nullable State hash(Evaluator evaluator, State start, List<Field> components, Ref self) {
        Builder ir = evaluator.ir();
        State state = hold(start, self);
        Value hash = Constant.of(0);
        for (Field field : components) {
            state = call(evaluator, state, field, "hashCode", self);
            if (state == null) {
                return null;
            }
            hash = ir.binary(BinaryOp.ADD, ir.binary(BinaryOp.MULTIPLY, hash, 31), state.popValue());
        }
        return release(state, 1, hash);
    }

    /** Calls a static method of the component's box, or of {@link Objects}, on that component of each record. */
    private static @Nullable State call(Evaluator evaluator, State state, Field field, String name, Ref... records) {
        Class<?> type = field.getType().isPrimitive() ? field.getType() : Object.class;
        String descriptor =
                "(" + type.descriptorString().repeat(records.length) + (name.equals("equals") ? ")Z" : ")I");
        JavaMethod method = Linker.resolve(type.isPrimitive() ? JdkTypes.boxOf(type) : Objects.class, name, descriptor);
        List<Operand> values = Arrays.stream(records)
                .map(owner -> Fields.read(evaluator.heap(), state, owner, field))
                .toList();
        return evaluator.call(state, method, values);
    }

    /** Objects that are not on the stack would be forgotten during a call. */
    private static State hold(State state, Ref... records) {
        Arrays.stream(records).forEach(state::push);
        return state;
    }

    private static State release(State state, int held, Value result) {
        state.pop(held);
        state.push(result);
        return state;
    }
}
