package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Lambda;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.heap.Boxes;
import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.heap.Fields;
import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.intrinsics.Evaluator;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Element;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandleInfo;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls a lambda's target, converting arguments and result as the class that the JVM makes for it would. */
final class LambdaCalls {
    private LambdaCalls() {}

    static @Nullable State invoke(
            Evaluator evaluator, State start, Ref receiver, JavaMethod called, List<Operand> given) {
        Heap heap = evaluator.heap();
        List<Operand> arguments = new ArrayList<>();
        Lambda lambda;
        if (receiver instanceof Instance instance && instance.kind() instanceof Kind.Closure closure) {
            lambda = closure.lambda();
            arguments.addAll(start.fields(instance));
        } else if (receiver instanceof Instance) {
            lambda = Fields.lambda(heap, start, receiver, arguments);
        } else {
            lambda = heap.captures.lambda((Captured) receiver, arguments);
        }
        JavaMethod target = lambda.method();
        boolean constructs = lambda.kind() == MethodHandleInfo.REF_newInvokeSpecial;
        if (constructs) {
            Operand created = Fields.allocate(heap, start, lambda.owner());
            start.push(created);
            arguments.addFirst(created);
        }
        List<ClassDesc> wanted = new ArrayList<>(target.type().parameterList());
        if (!target.is(Modifier.STATIC)) {
            wanted.addFirst(ClassDesc.ofDescriptor(target.owner().descriptorString()));
        }
        // The arguments wait on the stack, since unboxing one may branch.
        int first = arguments.size();
        arguments.forEach(start::push);
        given.forEach(start::push);
        State state = start;
        for (int i = 0; i < given.size(); i++) {
            int depth = given.size() - 1 - i;
            Operand argument = state.peek(depth);
            if (!(argument instanceof Primitive)) {
                state = Checks.cast(
                        heap.ir, state, argument, lambda.parameters().get(i));
                if (state == null) {
                    return null;
                }
                argument = state.pop();
            }
            state = convert(heap, state, argument, called.type().parameterType(i), wanted.get(first + i), target);
            if (state == null) {
                return null;
            }
            state.replace(depth, state.pop());
        }
        List<Operand> converted = state.pop(wanted.size());
        boolean dispatches = lambda.kind() == MethodHandleInfo.REF_invokeVirtual
                || lambda.kind() == MethodHandleInfo.REF_invokeInterface;
        State after =
                dispatches ? evaluator.callVirtual(state, target, converted) : evaluator.call(state, target, converted);
        ClassDesc returned =
                constructs ? ConstantDescs.CD_Object : target.type().returnType();
        if (after == null || returned.equals(ConstantDescs.CD_void)) {
            return after;
        }
        Operand result = after.pop();
        ClassDesc expected = called.type().returnType();
        return expected.equals(ConstantDescs.CD_void)
                ? after
                : convert(heap, after, result, returned, expected, called);
    }

    /** Pushes an operand widened, boxed, unboxed or cast to a type that the given method names. */
    private static @Nullable State convert(
            Heap heap, State state, Operand operand, ClassDesc from, ClassDesc to, JavaMethod naming) {
        Class<?> type = Linker.load(to, naming.owner());
        if (operand instanceof Primitive(var value)) {
            state.push(
                    type.isPrimitive()
                            ? new Primitive(heap.ir.convert(Element.of(type).type(), value))
                            : Boxes.box(heap, state, JdkTypes.boxOf(Linker.load(from, naming.owner())), value));
            return state;
        }
        if (type.isPrimitive()) {
            return Boxes.unbox(heap, state, operand, Element.of(type).type());
        }
        return Checks.cast(heap.ir, state, operand, type);
    }
}
