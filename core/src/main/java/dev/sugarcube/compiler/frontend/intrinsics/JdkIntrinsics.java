package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.capture.StaticConstants;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.heap.Boxes;
import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.heap.Fields;
import dev.sugarcube.compiler.frontend.heap.LocalArrays;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The calls on objects and arrays that the JDK's own bytecode cannot serve, because it is native or keeps caches. */
final class JdkIntrinsics {
    private JdkIntrinsics() {}

    static State box(Invocation call) {
        return call.returns(Boxes.box(call.heap(), call.state(), call.method().owner(), call.value(0)));
    }

    static Refusal cannotConstructBox(Invocation call) {
        String box = call.method().owner().getSimpleName();
        return new Refusal("A kernel cannot call the deprecated constructor of " + box, "use " + box + ".valueOf.");
    }

    static @Nullable State classOf(Invocation any) {
        return any.dereference(0, (call, object) -> {
            boolean isListView = Lists.isView(object);
            if (isListView || object.type().isInterface()) {
                throw new Refusal(
                        "A kernel cannot ask for the class of "
                                + (isListView ? "a list from List.of, or of a list's iterator" : "a lambda"),
                        "use instanceof.");
            }
            return call.returns(call.heap().captures.named(object.type()));
        });
    }

    static State noteClasses(Invocation call) {
        call.first().options().forEach(object -> call.heap().probedClasses.add(object.type()));
        return call.state();
    }

    static @Nullable State cloneOf(Invocation any) {
        return any.dereference(0, (call, original) -> {
            if (original.type().isArray()) {
                return Substitution.inline(call, "copy");
            }
            if (!Cloneable.class.isAssignableFrom(original.type())) {
                throw Refusal.needsJvm(call.method().toString());
            }
            List<Operand> fields = Linker.instanceFields(original.type()).stream()
                    .map(field -> Fields.read(call.heap(), call.state(), original, field))
                    .toList();
            return call.returns(call.heap().create(call.state(), new Kind.Plain(original.type()), fields));
        });
    }

    static @Nullable State compareEnums(Invocation call) {
        Builder ir = call.ir();
        Value areUnrelated = Choices.select(
                ir,
                call.first(),
                first -> Choices.select(
                        ir,
                        call.last(),
                        second -> Constant.of(!(second instanceof Null) && enumOf(first) != enumOf(second))));
        return Checks.failWhen(
                        ir,
                        call.state(),
                        areUnrelated,
                        Checks.Thrown.of(ClassCastException.class),
                        "Constants of two enums cannot be compared",
                        "compare those of one.")
                ? Substitution.SAME_NAME.evaluate(call)
                : null;
    }

    /** A constant with a body has a class of its own. */
    private static Class<?> enumOf(Ref constant) {
        return constant.type().isAnonymousClass() ? constant.type().getSuperclass() : constant.type();
    }

    static State hashOfEnum(Invocation call) {
        Field hash = Linker.field(Enum.class, "hash");
        return call.returns(Choices.map(
                call.ir(), call.first(), constant -> Fields.read(call.heap(), call.state(), constant, hash)));
    }

    static State enumConstants(Invocation call) {
        Class<?> type = call.method().owner();
        List<Operand> constants = Arrays.stream(type.getEnumConstants())
                .<Operand>map(call.heap().captures::named)
                .toList();
        return call.returns(call.heap().createArray(call.state(), type.arrayType(), constants));
    }

    static State switchTable(Invocation call) {
        return call.returns(
                StaticConstants.switchTable(call.method(), call.heap().newId()));
    }

    static @Nullable State arraycopy(Invocation call) {
        List<Class<?>> types = Stream.of(call.first(), call.arguments().get(2))
                .flatMap(array -> array.options().stream())
                .filter(array -> !(array instanceof Null))
                .<Class<?>>map(array -> Object[].class.isAssignableFrom(array.type()) ? Object[].class : array.type())
                .distinct()
                .toList();
        if (types.size() > 1 || !types.stream().allMatch(Class::isArray)) {
            throw new Refusal(
                    "System.arraycopy takes two plain arrays of one type, not "
                            + types.stream().map(Class::getSimpleName).collect(Collectors.joining(" and ")),
                    "copy the elements in a for loop.");
        }
        return Substitution.SAME_NAME.evaluate(call);
    }

    static @Nullable State arrayLike(Invocation any) {
        return any.dereference(
                0,
                (call, original) ->
                        LocalArrays.create(call.heap(), call.state(), original.type(), List.of(call.last())));
    }
}
