package dev.sugarcube.compiler.frontend.heap;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Choice;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.abi.FaultRecord;
import dev.sugarcube.compiler.ir.source.Recipe;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Describes a kernel's objects as {@link Recipe}s, and collects the numbers that those need from the device. */
public final class Recipes {
    /** Beyond this many parts the rest is unknown, so that exceptions which wrap each other in a loop stay small. */
    private static final int MAX_SIZE = 300;

    private final Heap heap;
    private final State state;
    private final List<Value> numbers;
    private final Set<Instance> open = new HashSet<>();
    private int size;
    private @Nullable Ref self;

    /** Starts with the numbers that are recorded in any case. */
    public Recipes(Heap heap, State state, List<Value> recorded) {
        this.heap = heap;
        this.state = state;
        this.numbers = new ArrayList<>(recorded);
    }

    /** Those that the recipes so far refer to by position. */
    public List<Value> numbers() {
        return List.copyOf(numbers);
    }

    public List<Operand> numbersAsFields() {
        return numbers.stream().<Operand>map(Primitive::new).toList();
    }

    /** Takes the arguments with any receiver, but without the object that a constructor is given. */
    public Recipe call(JavaMethod method, List<Operand> arguments) {
        Class<?>[] types = method.type().parameterList().stream()
                .map(type -> Linker.load(type, method.owner()))
                .toArray(Class<?>[]::new);
        int receivers = arguments.size() - types.length;
        try {
            Executable callee = method.name().equals(ConstantDescs.INIT_NAME)
                    ? method.owner().getDeclaredConstructor(types)
                    : method.owner().getDeclaredMethod(method.name(), types);
            return new Recipe.Call(
                    callee,
                    IntStream.range(0, arguments.size())
                            .mapToObj(i -> of(arguments.get(i), i < receivers ? Object.class : types[i - receivers]))
                            .toList());
        } catch (NoSuchMethodException | LinkageError _) {
            return new Recipe.Unknown();
        }
    }

    /** The object after a call that changes it, directly or through something that it has given out. */
    public Recipe amended(Ref object, JavaMethod method, List<Operand> arguments) {
        return new Recipe.Amended(of(object), callWithin(object, method, arguments));
    }

    /** A call that can be a part of {@link #amended} for the object. */
    public Recipe callWithin(Ref object, JavaMethod method, List<Operand> arguments) {
        self = object;
        Recipe call = call(method, arguments);
        self = null;
        return call;
    }

    public Recipe of(Operand reference) {
        return of(reference, Object.class);
    }

    private Recipe of(Operand operand, Class<?> declared) {
        if (++size > MAX_SIZE) {
            return new Recipe.Unknown();
        }
        return switch (state.narrowed(operand)) {
            case Primitive(var value) -> number(value, declared);
            case Choice choice -> {
                List<Ref> options = choice.options();
                Value position = Choices.select(heap.ir, choice, option -> Constant.of(options.indexOf(option)));
                yield new Recipe.OneOf(
                        number(position, int.class),
                        options.stream().map(this::of).toList());
            }
            case Ref ref when ref.equals(self) -> new Recipe.Self();
            case Null _ -> new Recipe.Known(null);
            case Ref box
            when JdkTypes.isBox(box.type()) ->
                number(
                        Boxes.valueOf(heap, state, box),
                        Linker.field(box.type(), "value").getType());
            case Local(var _, var type, var array)
            when !array.isShared() && array.length() <= FaultRecord.MAX_VALUES ->
                new Recipe.ArrayOf(
                        type.getComponentType(),
                        IntStream.range(0, array.length())
                                .mapToObj(i -> number(heap.ir.load(array, Constant.of(i)), type.getComponentType()))
                                .toList());
            case Captured captured -> captured(captured);
            case Instance instance
            when open.add(instance) -> {
                Recipe recipe = made(instance);
                open.remove(instance);
                yield recipe;
            }
            default -> new Recipe.Unknown();
        };
    }

    private Recipe number(Value value, Class<?> type) {
        if (value instanceof Constant constant) {
            return new Recipe.Fixed(type, constant.bits());
        }
        if (!numbers.contains(value)) {
            numbers.add(value);
        }
        return new Recipe.Recorded(type, numbers.indexOf(value));
    }

    /** The ordinal tells which constant of an enum a launch has captured. */
    private Recipe captured(Captured object) {
        Recipe fixed = ofHost(object);
        if (!(fixed instanceof Recipe.Unknown)) {
            return fixed;
        }
        if (isPartOfConstant(object.path())) {
            return new Recipe.Known(heap.captures.objectOf(object));
        }
        boolean isName = object.type() == String.class && isNameOfEnum(object.path());
        Captured constant = isName
                ? (Captured) heap.captures.at(requireNonNull(object.path().owner()))
                : object;
        if (!(heap.captures.objectOf(constant) instanceof Enum<?> sample)) {
            return fixed;
        }
        return new Recipe.OneOf(
                number(ReferenceEquality.ordinal(heap, constant), int.class),
                Arrays.stream(sample.getDeclaringClass().getEnumConstants())
                        .<Recipe>map(each -> new Recipe.Known(isName ? each.name() : each))
                        .toList());
    }

    /** Whether only final fields lead to it from a constant that the code names. */
    private static boolean isPartOfConstant(@Nullable CapturePath path) {
        return switch (path) {
            case CapturePath.OfField(var owner, var field) ->
                Modifier.isFinal(field.getModifiers()) && isPartOfConstant(owner);
            case CapturePath.Unwrapped(var owner, var field) ->
                Modifier.isFinal(field.getModifiers()) && isPartOfConstant(owner);
            case null, default -> path instanceof CapturePath.Named;
        };
    }

    /** A failure outlives its launch's objects, so it can name only those that are always the same. */
    private static Recipe ofHost(Captured object) {
        return switch (object.path()) {
            case CapturePath.Named(var constant) -> new Recipe.Known(constant);
            case CapturePath path
            when object.type() == String.class
                    && isNameOfEnum(path)
                    && path.owner() instanceof CapturePath.Named(Enum<?> constant) -> new Recipe.Known(constant.name());
            case CapturePath.OfField(var owner, var field)
            when owner == null && Modifier.isFinal(field.getModifiers()) -> new Recipe.StaticField(field);
            default ->
                Throwable.class.isAssignableFrom(object.type())
                        ? Recipe.Thrown.of(object.type(), new Recipe.Unknown(), new Recipe.Unknown())
                        : new Recipe.Unknown();
        };
    }

    private static boolean isNameOfEnum(CapturePath path) {
        return switch (path) {
            case CapturePath.OfField(var _, var field) -> field.getDeclaringClass() == Enum.class;
            case CapturePath.Unwrapped(var _, var field) -> field.getDeclaringClass() == Enum.class;
            default -> false;
        };
    }

    private Recipe made(Instance instance) {
        List<Operand> fields = state.fields(instance);
        return switch (instance.kind()) {
            case Kind.Formatted(var format) ->
                text(format, fields.stream().map(Operand::value).toList(), this::number);
            case Kind.Deferred deferred -> deferred(instance, deferred);
            case Kind.ReferenceArray(var type, var _) ->
                new Recipe.ArrayOf(
                        type.getComponentType(), fields.stream().map(this::of).toList());
            case Kind.Plain(var type) when Throwable.class.isAssignableFrom(type) -> thrown(instance);
            case Kind.Plain(var type)
            when !Libraries.isJdk(type.getName()) -> fields(instance, Linker.instanceFields(type));
            default -> new Recipe.Unknown();
        };
    }

    private Recipe deferred(Instance instance, Kind.Deferred kind) {
        size += kind.recipe().size();
        return size > MAX_SIZE || kind.recipe() instanceof Recipe.Unknown
                ? new Recipe.Unknown()
                : new Recipe.Nested(
                        kind.recipe(),
                        state.fields(instance).stream()
                                .map(field -> number(field.value(), long.class))
                                .toList());
    }

    private Recipe.ObjectOf fields(Instance instance, List<Field> fields) {
        return new Recipe.ObjectOf(
                instance.type(),
                fields,
                fields.stream()
                        .map(field -> of(Fields.read(heap, state, instance, field), field.getType()))
                        .toList());
    }

    public Recipe.Thrown thrown(Ref exception) {
        if (!(exception instanceof Instance instance && instance.kind() instanceof Kind.Plain)) {
            return Recipe.Thrown.of(exception.type(), of(exception), new Recipe.Unknown());
        }
        List<Field> own = Linker.instanceFields(exception.type()).stream()
                .filter(field -> field.getType().isPrimitive()
                        && !Libraries.isJdk(field.getDeclaringClass().getName()))
                .toList();
        return new Recipe.Thrown(
                of(ThrowableField.ORIGIN.of(state, instance)),
                of(ThrowableField.MESSAGE.of(state, instance)),
                of(ThrowableField.LATE_CAUSE.of(state, instance)),
                of(ThrowableField.SUPPRESSED.of(state, instance)),
                fields(instance, own));
    }

    /** The recipe of a string whose gaps take the first of the recorded numbers. */
    static Recipe ofRecorded(FormatString format, List<Value> recorded) {
        return text(format, recorded, (value, type) -> new Recipe.Recorded(type, recorded.indexOf(value)));
    }

    private static Recipe text(FormatString format, List<Value> values, BiFunction<Value, Class<?>, Recipe> numbers) {
        Iterator<Value> next = values.iterator();
        List<Recipe> parts = new ArrayList<>();
        for (FormatString.Part part : format.parts()) {
            parts.add(
                    switch (part) {
                        case FormatString.Literal(var text) -> new Recipe.Known(text);
                        case FormatString.Gap(var element) -> numbers.apply(next.next(), element.javaType());
                        case FormatString.Shown(var object) -> ofHost(object);
                        case FormatString.Deferred(var recipe, var formats) -> {
                            List<Recipe> own = new ArrayList<>();
                            formats.forEach(_ -> own.add(requireNonNull(numbers.apply(next.next(), long.class))));
                            yield recipe.size() > MAX_SIZE ? new Recipe.Unknown() : new Recipe.Nested(recipe, own);
                        }
                    });
        }
        return format.equals(FormatString.UNKNOWN) ? new Recipe.Unknown() : new Recipe.Text(parts);
    }
}
