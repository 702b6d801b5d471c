package dev.sugarcube.frontend;

import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import org.jspecify.annotations.Nullable;

/**
 * What a lambda or method reference calls. Its captured values come first among the arguments.
 *
 * @param kind one of {@link MethodHandleInfo}'s reference kinds
 */
record Lambda(int kind, Class<?> owner, String name, String descriptor, int captured) {
    /** Asks a lambda that the JVM made, or returns null if it is not serializable and so cannot tell. */
    static @Nullable Lambda ofSerializable(Object lambda) {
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
            // It has no such method.
        }
        return null;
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
