package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.capture.StaticConstants;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.eval.MethodEvaluator;
import dev.sugarcube.compiler.frontend.eval.Operators;
import dev.sugarcube.compiler.frontend.heap.Boxes;
import dev.sugarcube.compiler.frontend.heap.Fields;
import dev.sugarcube.compiler.frontend.heap.LocalArrays;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.routines.jdk.JdkSubstitutes;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The calls on objects and arrays that the JDK's own bytecode cannot serve, because it is native or keeps caches. */
public final class JdkIntrinsics {
    /** Evaluates a call, and returns the state with any result on its stack. */
    public interface Handler {
        @Nullable
        State call(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments);
    }

    private JdkIntrinsics() {}

    /** The handler for a method, or null if it is to be inlined. */
    public static @Nullable Handler handlerOf(JavaMethod method) {
        Class<?> owner = method.owner();
        int arity = method.type().parameterCount();
        boolean takesPrimitive = arity > 0 && method.type().parameterType(0).isPrimitive();
        boolean takesNoClass =
                arity > 0 && method.type().parameterType(arity - 1).equals(ConstantDescs.CD_int);
        return switch (method.name()) {
            case "valueOf" -> Boxes.isBox(owner) && takesPrimitive ? JdkIntrinsics::box : null;
            case "<init>" -> Boxes.isBox(owner) ? JdkIntrinsics::refuseNewBox : null;
            case "getClass" -> owner == Object.class ? JdkIntrinsics::classOf : null;
            case "clone" -> owner == Object.class ? JdkIntrinsics::cloneOf : null;
            case "values" -> owner.isEnum() && arity == 0 ? JdkIntrinsics::constantsOf : null;
            case "arraycopy" -> owner == System.class ? JdkIntrinsics::arraycopy : null;
            case "arrayLike" -> owner == JdkSubstitutes.class ? JdkIntrinsics::arrayLike : null;
            case "copyOf", "copyOfRange" ->
                owner == List.class
                        ? Lists::copyOf
                        : owner == Arrays.class && takesNoClass ? JdkIntrinsics::substitute : null;
            case "checkIndex" -> owner == Objects.class && takesNoClass ? JdkIntrinsics::substitute : null;
            case "of" -> owner == List.class ? Lists::of : null;
            case "compareTo" -> owner == Enum.class ? JdkIntrinsics::compareEnums : null;
            case "hashCode" -> owner == Enum.class ? JdkIntrinsics::hashOfEnum : null;
            case "reversed" -> owner == List.class ? Lists::reversed : null;
            case "divideUnsigned", "remainderUnsigned" -> Boxes.isBox(owner) ? JdkIntrinsics::divideUnsigned : null;
            case "bitCount", "reverse" -> owner == Long.class ? JdkIntrinsics::substitute : null;
            default -> StaticConstants.isSwitchTable(method) ? JdkIntrinsics::switchTable : null;
        };
    }

    private static @Nullable State substitute(
            Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        return substitute(evaluation, state, method.name(), arguments);
    }

    private static @Nullable State substitute(
            Evaluation evaluation, State state, String name, List<Operand> arguments) {
        JavaMethod substitute = Linker.methodsOf(JdkSubstitutes.class).stream()
                .filter(candidate -> candidate.name().equals(name))
                .findFirst()
                .orElseThrow();
        return MethodEvaluator.inline(evaluation, state, substitute, arguments);
    }

    private static @Nullable State compareEnums(
            Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        Value areUnrelated = evaluation.ask(
                arguments.getFirst(),
                first -> evaluation.ask(
                        arguments.getLast(),
                        second -> Constant.of(!(second instanceof Null) && enumOf(first) != enumOf(second))));
        return evaluation.failWhen(areUnrelated, "Constants of two enums cannot be compared", "compare those of one.")
                ? substitute(evaluation, state, method, arguments)
                : null;
    }

    /** A constant with a body has a class of its own. */
    private static Class<?> enumOf(Ref constant) {
        return constant.type().isAnonymousClass() ? constant.type().getSuperclass() : constant.type();
    }

    private static State hashOfEnum(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        Field hash = Linker.field(Enum.class, "hash");
        state.push(evaluation.choose(arguments.getFirst(), constant -> Fields.read(evaluation, state, constant, hash)));
        return state;
    }

    private static @Nullable State divideUnsigned(
            Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        return Operators.apply(
                evaluation,
                state,
                method.name().equals("divideUnsigned") ? BinaryOp.DIVIDE_UNSIGNED : BinaryOp.REMAINDER_UNSIGNED,
                ((Primitive) arguments.getFirst()).value(),
                ((Primitive) arguments.getLast()).value());
    }

    private static State box(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        state.push(Boxes.box(evaluation, state, method.owner(), ((Primitive) arguments.getFirst()).value()));
        return state;
    }

    private static State refuseNewBox(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        String box = method.owner().getSimpleName();
        throw new Refusal("A kernel cannot call the deprecated constructor of " + box, "use " + box + ".valueOf.");
    }

    private static @Nullable State classOf(
            Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        return evaluation.dereference(state, arguments.getFirst(), (path, object) -> {
            if (object.type().isInterface() || Lists.isStandIn(object)) {
                throw new Refusal(
                        "A kernel cannot ask for the class of "
                                + (Lists.isStandIn(object)
                                        ? "a list from List.of, or of a list's iterator"
                                        : "a lambda"),
                        "use instanceof.");
            }
            path.push(evaluation.captures.named(object.type()));
            return path;
        });
    }

    private static @Nullable State cloneOf(
            Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        return evaluation.dereference(state, arguments.getFirst(), (path, original) -> {
            if (original.type().isArray()) {
                return substitute(evaluation, path, "copy", List.of(original));
            }
            if (!Cloneable.class.isAssignableFrom(original.type())) {
                throw Refusal.needsJvm(method.toString());
            }
            List<Operand> fields = Fields.readAll(evaluation, path, original);
            path.push(evaluation.instance(path, original.type(), fields.size(), fields));
            return path;
        });
    }

    private static State constantsOf(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        List<Operand> constants = Arrays.stream(method.owner().getEnumConstants())
                .<Operand>map(evaluation.captures::named)
                .toList();
        state.push(evaluation.instance(state, method.owner().arrayType(), constants.size(), constants));
        return state;
    }

    private static State switchTable(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        state.push(StaticConstants.switchTable(method, evaluation.newId()));
        return state;
    }

    private static @Nullable State arraycopy(
            Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        List<Class<?>> kinds = Stream.of(arguments.get(0), arguments.get(2))
                .flatMap(array -> array.options().stream())
                .filter(array -> !(array instanceof Null))
                .<Class<?>>map(array -> Object[].class.isAssignableFrom(array.type()) ? Object[].class : array.type())
                .distinct()
                .toList();
        if (kinds.size() > 1 || !kinds.stream().allMatch(Class::isArray)) {
            throw new Refusal(
                    "System.arraycopy takes two plain arrays of one type, not "
                            + kinds.stream().map(Class::getSimpleName).collect(Collectors.joining(" and ")),
                    "copy the elements in a for loop.");
        }
        return substitute(evaluation, state, method, arguments);
    }

    private static @Nullable State arrayLike(
            Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        return evaluation.dereference(
                state,
                arguments.getFirst(),
                (path, original) ->
                        LocalArrays.create(evaluation, path, original.type(), List.of(arguments.getLast())));
    }

    /** The empty optionals are private to the JDK, and any other that holds nothing will do. */
    public static boolean isEmptyOptional(Field field) {
        return field.getName().equals("EMPTY") && isOptional(field.getDeclaringClass());
    }

    public static boolean isOptional(Class<?> type) {
        return type.getName().startsWith("java.util.Optional");
    }
}
