package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.records.RecordLayout;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Column;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Nested;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Part;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a record into the numbers of its columns, as they lie in memory, and back. No constructor runs. */
public final class FlatRecords {
    private record Converted(Value field, Class<?> type) {}

    private final Heap heap;
    private final Builder ir;

    /** The load that each char, boolean and enum was made from. One that is only passed on needs no conversion. */
    private final Map<Converted, Value> origins = new HashMap<>();

    FlatRecords(Heap heap) {
        this.heap = heap;
        this.ir = heap.ir;
    }

    /** Takes a number for each column. */
    public Operand assemble(State state, RecordLayout layout, List<Value> numbers) {
        return assemble(state, layout.root(), numbers);
    }

    private Operand assemble(State state, Part part, List<Value> numbers) {
        return switch (part) {
            case Column column -> {
                Value number = numbers.get(column.index());
                Operand field = fieldOf(column.type(), number);
                if (number.definition() instanceof Load && !(field.value() instanceof Constant)) {
                    origins.put(new Converted(field.value(), column.type()), number);
                }
                yield field;
            }
            case Nested(var _, var type, var fields, var parts) -> {
                List<Operand> contents = new ArrayList<>();
                for (Field field : Linker.instanceFields(type)) {
                    contents.add(assemble(state, parts.get(fields.indexOf(field)), numbers));
                }
                yield heap.create(state, new Kind.Plain(type), contents);
            }
        };
    }

    private Operand fieldOf(Class<?> type, Value number) {
        if (type == boolean.class) {
            Value isTrue = ir.compare(Relation.NOT_EQUAL, number, Constant.of(0));
            return new Primitive(ir.select(isTrue, Constant.of(1), Constant.of(0)));
        }
        if (!type.isEnum()) {
            return new Primitive(type == char.class ? ir.narrow(Element.CHAR, number) : number);
        }
        Object[] constants = type.getEnumConstants();
        Operand chosen = heap.captures.named(constants[0]);
        for (int ordinal = 1; ordinal < constants.length; ordinal++) {
            Value isIt = ir.compare(Relation.EQUAL, number, Constant.of(ordinal));
            chosen = Choices.either(ir, isIt, heap.captures.named(constants[ordinal]), chosen);
        }
        return chosen;
    }

    /** A number for each column, or null if no item gets past the checks for null and for another class. */
    public @Nullable List<Value> flatten(State state, RecordLayout layout, Operand record) {
        if (Checks.cast(ir, state, record, layout.type()) == null) {
            return null;
        }
        List<Value> numbers = new ArrayList<>();
        return flatten(state, layout, layout.root(), state.pop(), numbers) ? numbers : null;
    }

    private boolean flatten(State state, RecordLayout layout, Part part, Operand operand, List<Value> numbers) {
        Operand present = operand instanceof Primitive ? operand : withoutNull(state, layout, part, operand);
        if (present == null) {
            return false;
        }
        if (part instanceof Column column) {
            numbers.add(numberOf(column.type(), present));
            return true;
        }
        Nested nested = (Nested) part;
        for (int i = 0; i < nested.parts().size(); i++) {
            Field field = nested.fields().get(i);
            Operand held = Choices.map(ir, present, owner -> Fields.read(heap, state, owner, field));
            if (!flatten(state, layout, nested.parts().get(i), held, numbers)) {
                return false;
            }
        }
        return true;
    }

    private @Nullable Operand withoutNull(State state, RecordLayout layout, Part part, Operand operand) {
        Operand reference = state.narrowed(operand);
        Set<Ref> objects = new LinkedHashSet<>(reference.options());
        if (!objects.remove(new Null())) {
            return operand.options().contains(new Null()) ? reference : operand;
        }
        boolean passes = Checks.failWhen(
                ir,
                state,
                Choices.is(ir, reference, new Null()),
                Checks.Thrown.of(NullPointerException.class),
                layout.describeNull(part, ""),
                RecordLayout.FIX_FOR_NULL);
        return passes ? Operand.of(reference.value(), objects) : null;
    }

    private Value numberOf(Class<?> type, Operand field) {
        Value origin = origins.get(new Converted(field.value(), type));
        if (origin != null) {
            return origin;
        }
        if (type.isEnum()) {
            return Choices.select(ir, field, constant -> ReferenceEquality.ordinal(heap, (Captured) constant));
        }
        return type == char.class ? ir.narrow(Element.SHORT, field.value()) : field.value();
    }
}
