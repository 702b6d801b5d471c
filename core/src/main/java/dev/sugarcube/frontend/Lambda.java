package dev.sugarcube.frontend;

import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.invoke.SerializedLambda;

/**
 * What a lambda or method reference calls. Its captured values come first among the arguments.
 *
 * @param kind one of {@link MethodHandleInfo}'s reference kinds
 */
record Lambda(int kind, Class<?> owner, String name, String descriptor, int captured) {
    /** Asks a lambda that the JVM made. Only a serializable one can tell. */
    static Lambda of(Object lambda) {
        Class<?> type = lambda.getClass();
        try {
            if (Linker.open(type.getDeclaredMethod("writeReplace")).invoke(lambda) instanceof SerializedLambda form) {
                return new Lambda(
                        form.getImplMethodKind(),
                        Linker.load(ClassDesc.ofInternalName(form.getImplClass()), type),
                        form.getImplMethodName(),
                        form.getImplMethodSignature(),
                        form.getCapturedArgCount());
            }
        } catch (ReflectiveOperationException _) {
            // Refused below.
        }
        String implemented = type.getInterfaces().length == 0 ? "Object" : type.getInterfaces()[0].getName();
        throw new Refusal(
                "A kernel cannot call a captured " + implemented + ", because the JVM hides that lambda's code",
                "create the lambda inside the kernel, or give it an interface that extends Serializable.");
    }

    /** Reads a call site that {@code LambdaMetafactory} would link. */
    static Lambda of(InvokeDynamicInstruction site, Class<?> from) {
        DirectMethodHandleDesc target =
                (DirectMethodHandleDesc) site.bootstrapArgs().get(1);
        return new Lambda(
                target.refKind(),
                Linker.load(target.owner(), from),
                target.methodName(),
                target.lookupDescriptor(),
                site.typeSymbol().parameterCount());
    }

    JavaMethod method() {
        return Linker.resolve(owner, name, descriptor);
    }
}
