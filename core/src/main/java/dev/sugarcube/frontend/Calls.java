package dev.sugarcube.frontend;

import dev.sugarcube.frontend.Operand.Captured;
import dev.sugarcube.frontend.Operand.Instance;
import dev.sugarcube.frontend.Operand.Local;
import dev.sugarcube.frontend.Operand.Primitive;
import dev.sugarcube.frontend.Operand.Ref;
import dev.sugarcube.ir.Value;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandleInfo;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides what each call runs: an intrinsic, a lambda's target, or a method to inline. */
final class Calls {
    private Calls() {}

    static @Nullable State invoke(Evaluation evaluation, State state, InvokeInstruction call, Class<?> owner) {
        boolean isStatic = call.opcode() == Opcode.INVOKESTATIC;
        List<Operand> arguments = state.pop(call.typeSymbol().parameterCount() + (isStatic ? 0 : 1));
        JavaMethod resolved =
                Linker.resolve(owner, call.name().stringValue(), call.type().stringValue());
        return isStatic || call.opcode() == Opcode.INVOKESPECIAL
                ? direct(evaluation, state, resolved, arguments)
                : virtual(evaluation, state, resolved, arguments);
    }

    static @Nullable State virtual(Evaluation evaluation, State state, JavaMethod resolved, List<Operand> arguments) {
        return evaluation.dereference(state, arguments.getFirst(), (path, receiver) -> {
            List<Operand> bound = new ArrayList<>(arguments);
            bound.set(0, receiver);
            if (receiver instanceof Captured captured
                    && evaluation.captures.isDeviceArray(captured)
                    && resolved.is(Modifier.PUBLIC)) {
                return deviceArray(evaluation, path, resolved, bound);
            }
            JavaMethod selected = Linker.select(receiver.type(), resolved);
            return selected.is(Modifier.ABSTRACT)
                    ? lambda(evaluation, path, receiver, selected, bound.subList(1, bound.size()))
                    : direct(evaluation, path, selected, bound);
        });
    }

    static @Nullable State direct(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        if (Throws.handles(method)) {
            return Throws.call(evaluation, state, method, arguments);
        }
        if (method.owner() == Object.class
                && method.name().equals("clone")
                && arguments.getFirst() instanceof Local original) {
            Local copy = LocalArrays.allocate(
                    evaluation, original.type(), original.array().length());
            LocalArrays.copy(evaluation.ir, original.array(), copy.array());
            state.push(copy);
            return state;
        }
        Value intrinsic = Intrinsics.call(evaluation.ir, method, arguments);
        if (intrinsic != null) {
            state.push(intrinsic);
            return state;
        }
        return MethodEvaluator.inline(evaluation, state, method, arguments);
    }

    private static @Nullable State deviceArray(
            Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        return switch (method.name()) {
            case "get" -> ArrayAccess.load(evaluation, state, arguments);
            case "set" -> ArrayAccess.store(evaluation, state, arguments);
            case "length" -> ArrayAccess.length(evaluation, state, arguments.getFirst());
            case "longLength" -> ArrayAccess.longLength(evaluation, state, arguments.getFirst());
            default ->
                throw new Refusal(
                        "A kernel cannot call " + method.name() + " on a device array, only get, set and length",
                        "make that call before or after the launch.");
        };
    }

    private static @Nullable State lambda(
            Evaluation evaluation, State state, Ref receiver, JavaMethod called, List<Operand> given) {
        List<Operand> arguments = new ArrayList<>();
        Lambda lambda;
        if (receiver instanceof Instance instance && instance.shape() instanceof Lambda made) {
            lambda = made;
            arguments.addAll(state.fields(instance));
        } else {
            lambda = evaluation.captures.lambda((Captured) receiver, arguments);
        }
        arguments.addAll(given);
        JavaMethod target = lambda.method();
        boolean constructs = lambda.kind() == MethodHandleInfo.REF_newInvokeSpecial;
        if (constructs) {
            Operand created = Fields.allocate(evaluation, state, lambda.owner());
            state.push(created);
            arguments.addFirst(created);
        }
        int receivers = target.is(Modifier.STATIC) ? 0 : 1;
        for (int i = 0; i < arguments.size(); i++) {
            ClassDesc type =
                    i < receivers ? ConstantDescs.CD_Object : target.type().parameterType(i - receivers);
            Operand argument = adapt(evaluation, arguments.get(i), type);
            // The JVM's lambda class casts what a generic interface passes as an Object.
            if (!(argument instanceof Primitive)) {
                argument =
                        evaluation.cast(argument, i < receivers ? target.owner() : Linker.load(type, target.owner()));
            }
            if (argument == null) {
                return null;
            }
            arguments.set(i, argument);
        }
        boolean dispatches = lambda.kind() == MethodHandleInfo.REF_invokeVirtual
                || lambda.kind() == MethodHandleInfo.REF_invokeInterface;
        State after = dispatches
                ? virtual(evaluation, state, target, arguments)
                : direct(evaluation, state, target, arguments);
        if (after != null && (constructs || !target.type().returnType().equals(ConstantDescs.CD_void))) {
            Operand result = after.pop();
            if (!called.type().returnType().equals(ConstantDescs.CD_void)) {
                after.push(adapt(evaluation, result, called.type().returnType()));
            }
        }
        return after;
    }

    /** A method reference may widen its arguments and its result. */
    private static Operand adapt(Evaluation evaluation, Operand operand, ClassDesc type) {
        if (type.isPrimitive() != operand instanceof Primitive) {
            throw new Refusal(
                    "A kernel cannot call a method reference that boxes or unboxes",
                    "use a functional interface with primitive types.");
        }
        return operand instanceof Primitive(var value)
                ? new Primitive(evaluation.ir.convert(
                        Operators.element(TypeKind.from(type)).type(), value))
                : operand;
    }

    static State invokeDynamic(Evaluation evaluation, State state, InvokeDynamicInstruction site, Class<?> from) {
        List<Operand> arguments = state.pop(site.typeSymbol().parameterCount());
        String factory = site.bootstrapMethod().owner().displayName();
        state.push(
                switch (factory) {
                    case "LambdaMetafactory" ->
                        evaluation.instance(
                                state,
                                Linker.load(site.typeSymbol().returnType(), from),
                                Lambda.of(site, from),
                                arguments);
                    case "StringConcatFactory" -> Throws.concatenate(evaluation, state, site, arguments);
                    case "SwitchBootstraps" ->
                        throw new Refusal("A kernel cannot switch on patterns", "use instanceof in an if.");
                    default ->
                        throw Refusal.needsJvm(
                                from.getName() + "." + site.name().stringValue());
                });
        return state;
    }
}
