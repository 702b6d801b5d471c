package dev.sugarcube.compiler.frontend.intrinsics;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.counters.CounterType;
import dev.sugarcube.compiler.frontend.heap.Boxes;
import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.heap.Fields;
import dev.sugarcube.compiler.frontend.heap.Recipes;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.source.Recipe;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The strings that a kernel builds, to print them or to throw them. A string is an instance whose kind has a
 * {@link FormatString} and whose fields are the numbers; a builder keeps one in its {@link #textOf} field.
 */
final class Strings {
    private static final char ARGUMENT_TAG = 1;
    private static final char CONSTANT_TAG = 2;
    private static final ClassDesc CHAR_SEQUENCE = ClassDesc.of("java.lang.CharSequence");

    /** Each way in which a text can turn out is a branch of its own. */
    private static final int MAX_ALTERNATIVES = 32;

    /** An operand that is to be shown, with its declared type. */
    record Piece(Operand operand, ClassDesc type) {
        Piece(Operand reference) {
            this(reference, ConstantDescs.CD_Object);
        }
    }

    /** A finished text. */
    record Text(FormatString format, List<Operand> numbers) {
        static Text of(String text) {
            return new Text(FormatString.of(text), List.of());
        }

        Text then(Text next) {
            return new Text(
                    format.then(next.format),
                    Stream.concat(numbers.stream(), next.numbers.stream()).toList());
        }

        List<Value> values() {
            return numbers.stream().map(Operand::value).toList();
        }
    }

    /** Takes the text that some pieces make on one path, and returns the state after it. */
    interface Use {
        @Nullable
        State accept(State state, Text text);
    }

    private Strings() {}

    static Piece literal(Evaluator evaluator, State state, String text) {
        return new Piece(evaluator.heap().createString(state, text));
    }

    /** {@code String.valueOf}, and the static {@code toString} of a box. */
    static @Nullable State valueOf(Invocation call) {
        Evaluator evaluator = call.evaluator();
        if (!evaluator.throwPath().isActive() && isPlainObjectOnly(call.first())) {
            // Even a null from toString is passed on.
            return call.heap()
                    .dereference(call.state(), call.first(), (path, ref) -> callToString(evaluator, path, ref));
        }
        return pushJoined(
                evaluator,
                call.state(),
                List.of(new Piece(call.first(), call.method().type().parameterType(0))));
    }

    /** The {@code toString} of a string or a builder. */
    static @Nullable State contents(Invocation call) {
        if (call.method().owner() == String.class) {
            return call.returns(call.first());
        }
        return pushJoined(call.evaluator(), call.state(), List.of(new Piece(call.first())));
    }

    /** The constructors of {@link StringBuilder}. */
    static @Nullable State construct(Invocation call) {
        List<Piece> initial = List.of();
        if (call.last() instanceof Primitive(var capacity)) {
            Value isNegative = call.ir().compare(Relation.LESS, capacity, Constant.of(0));
            if (!Checks.failWhen(
                    call.ir(),
                    call.state(),
                    isNegative,
                    Checks.Thrown.of(NegativeArraySizeException.class),
                    "A StringBuilder's capacity is negative",
                    "leave the capacity out.")) {
                return null;
            }
        } else if (call.arguments().size() > 1) {
            ClassDesc type = argumentOfBuilder(call).type();
            Operand text = Checks.nonNull(call.ir(), call.state(), call.last());
            if (text == null) {
                return null;
            }
            initial = List.of(new Piece(text, type));
        }
        return assign(call.evaluator(), call.state(), (Instance) call.first(), initial);
    }

    static @Nullable State append(Invocation call) {
        if (call.arguments().size() != 2 || !(call.first() instanceof Instance builder)) {
            throw Refusal.string();
        }
        return assign(
                call.evaluator(), call.returns(builder), builder, List.of(new Piece(builder), argumentOfBuilder(call)));
    }

    private static Piece argumentOfBuilder(Invocation call) {
        ClassDesc type = call.method().type().parameterType(0);
        if (type.equals(CHAR_SEQUENCE)) {
            refuseOtherCharSequences(call.last());
        }
        return new Piece(call.last(), type);
    }

    /** A builder asks a sequence for its chars, which need not be those of its {@code toString}. */
    private static void refuseOtherCharSequences(Operand sequence) {
        for (Ref ref : sequence.options()) {
            if (!(ref instanceof Null) && !JdkTypes.isString(ref.type())) {
                throw new Refusal(
                        "A kernel cannot give a StringBuilder a " + ref.type().getSimpleName() + " as a CharSequence",
                        "pass its toString().");
            }
        }
    }

    /** Sets the text of a builder. */
    static @Nullable State assign(Evaluator evaluator, State state, Instance holder, List<Piece> pieces) {
        state.push(holder);
        return join(evaluator, state, pieces, (path, text) -> {
            path.set(
                    textOf((Instance) path.pop()),
                    evaluator.heap().create(path, new Kind.Formatted(text.format()), text.numbers()));
            return path;
        });
    }

    /** The first field of reference type that the JDK declares, which none of its code gets to read. */
    static State.Place textOf(Instance holder) {
        Field field = Linker.instanceFields(holder.type()).reversed().stream()
                .filter(candidate -> !candidate.getType().isPrimitive())
                .findFirst()
                .orElseThrow();
        return Fields.place(holder, field);
    }

    static @Nullable State concatenate(
            Evaluator evaluator, State state, InvokeDynamicInstruction site, List<Operand> arguments) {
        Iterator<ConstantDesc> constants = site.bootstrapArgs().iterator();
        String recipe = constants.hasNext()
                ? constants.next().toString()
                : String.valueOf(ARGUMENT_TAG).repeat(arguments.size());
        List<Piece> pieces = new ArrayList<>();
        StringBuilder between = new StringBuilder();
        int next = 0;
        for (int i = 0; i < recipe.length(); i++) {
            char tag = recipe.charAt(i);
            if (tag == ARGUMENT_TAG) {
                pieces.add(literal(evaluator, state, between.toString()));
                between.setLength(0);
                pieces.add(new Piece(arguments.get(next), site.typeSymbol().parameterType(next)));
                next++;
            } else {
                between.append(tag == CONSTANT_TAG ? constants.next() : tag);
            }
        }
        pieces.add(literal(evaluator, state, between.toString()));
        return pushJoined(evaluator, state, pieces);
    }

    static @Nullable State pushJoined(Evaluator evaluator, State state, List<Piece> pieces) {
        return join(evaluator, state, pieces, (path, text) -> {
            path.push(evaluator.heap().create(path, new Kind.Formatted(text.format()), text.numbers()));
            return path;
        });
    }

    /** Shows the pieces as {@code +} would, on one path for each way in which that can turn out. */
    static @Nullable State join(Evaluator evaluator, State start, List<Piece> pieces, Use use) {
        // Objects that are not on the stack would be forgotten during a call.
        pieces.forEach(piece -> start.push(piece.operand()));
        State state = start;
        for (int depth = pieces.size() - 1; depth >= 0; depth--) {
            Operand operand = state.peek(depth);
            if (operand.options().stream().anyMatch(Strings::isPlainObject)) {
                state = evaluator
                        .heap()
                        .forEachOption(state, operand, (path, ref) -> callToString(evaluator, path, ref));
                if (state == null) {
                    return null;
                }
                state.replace(depth, state.pop());
            }
        }
        List<Operand> shown = state.pop(pieces.size());
        List<Piece> simple = IntStream.range(0, pieces.size())
                .mapToObj(i -> new Piece(shown.get(i), pieces.get(i).type()))
                .toList();
        return joinFrom(evaluator, state, Text.of(""), simple, MAX_ALTERNATIVES, use);
    }

    /** Whether the kernel must call its {@code toString}. The host does not know a counter's value during a launch. */
    private static boolean isPlainObject(Ref ref) {
        return (ref instanceof Instance || CounterType.of(ref.type()) != null)
                && !JdkTypes.isString(ref.type())
                && !JdkTypes.isBox(ref.type());
    }

    private static boolean isPlainObjectOnly(Operand operand) {
        return !operand.options().isEmpty() && operand.options().stream().allMatch(Strings::isPlainObject);
    }

    /** No kernel is refused for the sake of an exception's message, so no toString is compiled for one. */
    private static @Nullable State callToString(Evaluator evaluator, State state, Ref ref) {
        if (!isPlainObject(ref) || evaluator.throwPath().isActive()) {
            state.push(ref);
            return state;
        }
        JavaMethod method = Linker.resolve(Object.class, "toString", "()Ljava/lang/String;");
        if (ref.type().isArray()
                || ref.type().isInterface()
                || ref.select(method).owner() == Object.class) {
            throw unprintable(ref.type().getSimpleName());
        }
        return evaluator.callVirtual(state, method, List.of(ref));
    }

    private static @Nullable State joinFrom(
            Evaluator evaluator, State state, Text start, List<Piece> pieces, int alternatives, Use use) {
        Text text = start;
        for (int i = 0; i < pieces.size(); i++) {
            Piece piece = pieces.get(i);
            Operand operand = state.narrowed(
                    piece.operand() instanceof Instance builder && builder.type() == StringBuilder.class
                            ? requireNonNull(state.get(textOf(builder)))
                            : piece.operand());
            int options = operand.options().size();
            if (options > 1 && options <= alternatives) {
                Text sofar = text;
                List<Piece> rest = pieces.subList(i + 1, pieces.size());
                return evaluator
                        .heap()
                        .forEachOption(
                                state,
                                operand,
                                (path, ref) -> joinFrom(
                                        evaluator,
                                        path,
                                        sofar,
                                        Stream.concat(Stream.of(new Piece(ref, piece.type())), rest.stream())
                                                .toList(),
                                        alternatives / options,
                                        use));
            }
            text = text.then(show(evaluator, state, operand, piece.type()));
        }
        return use.accept(state, text);
    }

    private static Text show(Evaluator evaluator, State state, Operand operand, ClassDesc type) {
        Text text = switch (operand) {
            case Primitive _ ->
                new Text(FormatString.gap(Element.valueOf(TypeKind.from(type).name())), List.of(operand));
            // As a char[], it makes some methods throw.
            case Null _ -> type.equals(ConstantDescs.CD_char.arrayType()) ? null : Text.of("null");
            case Ref box
            when JdkTypes.isBox(box.type()) ->
                new Text(
                        FormatString.gap(
                                Element.of(Linker.field(box.type(), "value").getType())),
                        List.of(new Primitive(Boxes.valueOf(evaluator.heap(), state, box))));
            case Instance string
            when string.kind() instanceof Kind.Formatted(var format) -> new Text(format, state.fields(string));
            case Captured(var _, var _, CapturePath.Named(var constant)) -> Text.of(constant.toString());
            case Captured object
            when object.type() != char[].class ->
                evaluator.throwPath().leavesKernel()
                        ? null
                        : new Text(new FormatString(List.of(new FormatString.Shown(object))), List.of());
            default -> null;
        };
        if (text != null || evaluator.throwPath().isActive()) {
            return text != null ? text : leftToHost(evaluator, state, operand);
        }
        if (operand instanceof Instance(var _, Kind.Stored(var table)) && table.type() == String.class) {
            throw Refusal.ownCause(
                    "A kernel cannot print a String from packed data", "print its index, and look it up on the host.");
        }
        throw operand instanceof Ref ref
                ? unprintable(ref instanceof Null ? "char[]" : ref.type().getSimpleName())
                : new Refusal(
                        "A kernel cannot build a String in a loop, or in over " + MAX_ALTERNATIVES + " different ways",
                        "print each part by itself, with System.out.print.");
    }

    private static Text leftToHost(Evaluator evaluator, State state, Operand operand) {
        Recipes recipes = new Recipes(evaluator.heap(), state, List.of());
        Recipe recipe =
                operand instanceof Ref object && !object.type().isArray() ? recipes.of(object) : new Recipe.Unknown();
        return new Text(FormatString.deferred(recipe, recipes.numbers()), recipes.numbersAsFields());
    }

    private static Refusal unprintable(String type) {
        return new Refusal(
                "A kernel cannot make a String of a " + type,
                "print its numbers one by one, or give its class a toString that joins them with +.");
    }
}
