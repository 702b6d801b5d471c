package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.Comptime;
import dev.sugarcube.FloatParam;
import dev.sugarcube.IntParam;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.heap.ArrayAccess;
import dev.sugarcube.compiler.frontend.intrinsics.Exceptions;
import dev.sugarcube.compiler.frontend.intrinsics.GroupIntrinsics;
import dev.sugarcube.compiler.frontend.intrinsics.Intrinsics;
import dev.sugarcube.compiler.frontend.intrinsics.JdkIntrinsics;
import dev.sugarcube.compiler.frontend.intrinsics.KotlinCalls;
import dev.sugarcube.compiler.frontend.intrinsics.Lists;
import dev.sugarcube.compiler.frontend.intrinsics.MathIntrinsics;
import dev.sugarcube.compiler.frontend.intrinsics.Prints;
import dev.sugarcube.compiler.frontend.intrinsics.Strings;
import dev.sugarcube.compiler.frontend.intrinsics.TileIntrinsics;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Choice;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.routines.values.Lanes;
import java.io.PrintStream;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides what each call runs: an intrinsic, a lambda's target, or a method to inline. */
public final class Calls {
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

    public static @Nullable State virtual(
            Evaluation evaluation, State state, JavaMethod resolved, List<Operand> arguments) {
        JavaMethod common = arguments.getFirst() instanceof Choice choice ? commonTarget(choice, resolved) : null;
        if (common != null) {
            return direct(evaluation, state, common, arguments);
        }
        return evaluation.dereference(state, arguments.getFirst(), (path, receiver) -> {
            List<Operand> bound = new ArrayList<>(arguments);
            bound.set(0, receiver);
            if (receiver instanceof Captured captured
                    && evaluation.captures.isDeviceArray(captured)
                    && resolved.is(Modifier.PUBLIC)) {
                return deviceArray(evaluation, path, resolved, bound);
            }
            if (receiver instanceof Captured list && Lists.reads(list, resolved)) {
                return Lists.read(evaluation, path, resolved, bound);
            }
            if (Prints.handles(resolved, receiver)) {
                return Prints.call(evaluation, path, resolved, bound);
            }
            JavaMethod selected = Linker.select(receiver, resolved);
            return selected.is(Modifier.ABSTRACT)
                    ? LambdaCalls.invoke(evaluation, path, receiver, selected, bound.subList(1, bound.size()))
                    : direct(evaluation, path, selected, bound);
        });
    }

    /** The method that all of a reference's options run, if one copy of it can serve them all. */
    private static @Nullable JavaMethod commonTarget(Choice receiver, JavaMethod resolved) {
        Set<JavaMethod> targets = new HashSet<>();
        for (Ref option : receiver.options()) {
            if (option instanceof Null || (option instanceof Captured list && Lists.reads(list, resolved))) {
                return null;
            }
            targets.add(Linker.select(option, resolved));
        }
        JavaMethod target = targets.iterator().next();
        boolean isBuiltIn = Exceptions.handles(target)
                || Strings.handles(target)
                || resolved.owner() == PrintStream.class
                || target.owner().getPackage() == Comptime.class.getPackage()
                || target.owner().getPackage() == Lanes.class.getPackage();
        return targets.size() > 1 || isBuiltIn || target.is(Modifier.ABSTRACT) ? null : target;
    }

    public static @Nullable State direct(
            Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        Lists.refuseChange(method, arguments);
        if (Strings.handles(method)) {
            return Strings.call(evaluation, state, method, arguments);
        }
        if (Exceptions.handles(method)) {
            return Exceptions.call(evaluation, state, method, arguments);
        }
        JdkIntrinsics.Handler handler = JdkIntrinsics.handlerOf(method);
        handler = handler != null ? handler : GroupIntrinsics.handlerOf(method);
        handler = handler != null ? handler : TileIntrinsics.handlerOf(method);
        handler = handler != null ? handler : MathIntrinsics.handlerOf(evaluation, method);
        handler = handler != null ? handler : KotlinCalls.handlerOf(method);
        if (handler != null) {
            return handler.call(evaluation, state, method, arguments);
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
        if (method.owner() == IntParam.class || method.owner() == FloatParam.class) {
            return param(evaluation, state, method, (Captured) arguments.getFirst());
        }
        if (MathIntrinsics.convertsElement(method)) {
            return direct(evaluation, state, method, arguments);
        }
        return switch (method.name()) {
            case "get", "getBits" -> ArrayAccess.load(evaluation, state, arguments);
            case "set", "setBits" -> ArrayAccess.store(evaluation, state, arguments);
            case "length" -> ArrayAccess.length(evaluation, state, arguments.getFirst());
            case "longLength" -> ArrayAccess.longLength(evaluation, state, arguments.getFirst());
            default ->
                throw new Refusal(
                        "A kernel cannot call " + method.name() + " on a device array, only get, set and length",
                        method.name().equals("slice")
                                ? "add the offset to the index, or make the slice before the launch."
                                : "make that call before or after the launch.");
        };
    }

    private static State param(Evaluation evaluation, State state, JavaMethod method, Captured param) {
        if (!method.name().equals("get")) {
            throw new Refusal(
                    "A kernel cannot call " + method.name() + " on a parameter, only get",
                    "make that call before or after the launch, or write to a device array.");
        }
        state.push(evaluation.ir.load(evaluation.captures.buffer(param), Constant.of(0)));
        return state;
    }
}
