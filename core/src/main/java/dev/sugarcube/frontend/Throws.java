package dev.sugarcube.frontend;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.frontend.Operand.Instance;
import dev.sugarcube.frontend.Operand.Null;
import dev.sugarcube.frontend.Operand.Primitive;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns {@code throw} into a failure. The exception's message is a {@link Template}, whose numbers are the fields of
 * the string; a builder or an exception keeps that string in its {@link #textOf} field.
 */
final class Throws {
    private static final char ARGUMENT_TAG = 1;
    private static final char CONSTANT_TAG = 2;

    /** A message under construction. */
    private static final class Text {
        Template template = Template.of("");
        final List<Operand> numbers = new ArrayList<>();

        void append(State state, Operand operand, ClassDesc type) {
            if (operand instanceof Primitive) {
                template = template.then(Template.gap(Operators.element(TypeKind.from(type))));
                numbers.add(operand);
            } else if (operand instanceof Instance string && string.shape() instanceof Template more) {
                template = template.then(more);
                numbers.addAll(state.fields(string));
            } else {
                template = template.then(operand instanceof Null ? "null" : "?");
            }
        }

        Instance toInstance(Evaluation evaluation, State state) {
            return evaluation.instance(state, String.class, template, numbers);
        }
    }

    private Throws() {}

    static boolean isText(Class<?> type) {
        return CharSequence.class.isAssignableFrom(type) && Linker.isJdk(type.getName());
    }

    static boolean handles(JavaMethod method) {
        return isText(method.owner())
                || (Throwable.class.isAssignableFrom(method.owner())
                        && Linker.isJdk(method.owner().getName()));
    }

    static State call(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        boolean isBuilder = method.owner() == StringBuilder.class;
        boolean formats = method.owner() == String.class && method.name().equals("valueOf") && arguments.size() == 1;
        if (isText(method.owner()) && !(evaluation.throwing && (isBuilder || formats))) {
            throw Refusal.string();
        }
        if (!isText(method.owner()) && !method.name().equals(ConstantDescs.INIT_NAME)) {
            throw new Refusal(
                    "A kernel cannot call " + method + ": it can only create an exception and throw it",
                    "catch the KernelFaultException around the launch, and inspect that.");
        }
        Text text = new Text();
        if (formats) {
            text.append(state, arguments.getFirst(), method.type().parameterType(0));
            state.push(text.toInstance(evaluation, state));
            return state;
        }
        Instance receiver = (Instance) arguments.getFirst();
        State.Place place = textOf(receiver);
        switch (method.name()) {
            case "<init>" -> {}
            case "append" -> {
                text.append(state, requireNonNull(state.get(place)), ConstantDescs.CD_String);
                state.push(receiver);
            }
            case "toString" -> {
                state.push(requireNonNull(state.get(place)));
                return state;
            }
            default -> throw Refusal.string();
        }
        boolean givesCapacity = isBuilder && method.name().equals("<init>") && arguments.getLast() instanceof Primitive;
        if (arguments.size() > 1 && !givesCapacity) {
            text.append(state, arguments.get(1), method.type().parameterType(0));
        }
        state.set(place, text.toInstance(evaluation, state));
        return state;
    }

    /** The first field of reference type that the JDK declares, which none of its code gets to read. */
    private static State.Place textOf(Instance instance) {
        Field field = Linker.instanceFields(instance.type()).reversed().stream()
                .filter(candidate -> !candidate.getType().isPrimitive())
                .findFirst()
                .orElseThrow();
        return Fields.place(instance, field);
    }

    static Instance concatenate(
            Evaluation evaluation, State state, InvokeDynamicInstruction site, List<Operand> arguments) {
        if (!evaluation.throwing) {
            throw Refusal.string();
        }
        Iterator<ConstantDesc> constants = site.bootstrapArgs().iterator();
        String recipe = constants.hasNext()
                ? constants.next().toString()
                : String.valueOf(ARGUMENT_TAG).repeat(arguments.size());
        Text text = new Text();
        int next = 0;
        for (int i = 0; i < recipe.length(); i++) {
            char tag = recipe.charAt(i);
            if (tag == ARGUMENT_TAG) {
                text.append(state, arguments.get(next), site.typeSymbol().parameterType(next));
                next++;
            } else {
                text.template = text.template.then(
                        tag == CONSTANT_TAG ? constants.next().toString() : String.valueOf(tag));
            }
        }
        return text.toInstance(evaluation, state);
    }

    static @Nullable State raise(Evaluation evaluation, State state) {
        return evaluation.dereference(state, state.pop(), (path, thrown) -> {
            Text message = new Text();
            if (thrown instanceof Instance exception) {
                message.append(path, requireNonNull(path.get(textOf(exception))), ConstantDescs.CD_String);
            }
            boolean hasMessage = !message.template.equals(Template.of(""));
            return evaluation.fail(
                    Template.of("The kernel threw " + thrown.type().getName() + (hasMessage ? ": " : ""))
                            .then(message.template),
                    message.numbers.stream().map(Evaluation::valueOrSelector).toList(),
                    "correct the input that leads there.");
        });
    }
}
