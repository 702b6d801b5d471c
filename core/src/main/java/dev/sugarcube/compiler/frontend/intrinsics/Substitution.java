package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.routines.jdk.JdkSubstitutes;
import org.jspecify.annotations.Nullable;

/** Inlines one of the {@link JdkSubstitutes} in place of the method that is called. */
enum Substitution implements Intrinsic {
    SAME_NAME;

    @Override
    public @Nullable State evaluate(Invocation call) {
        return inline(call, call.method().name());
    }

    static @Nullable State inline(Invocation call, String name) {
        return call.evaluator().inline(call.state(), find(name, call.arguments().size()), call.arguments());
    }

    static JavaMethod find(String name, int arity) {
        for (JavaMethod method : Linker.methodsOf(JdkSubstitutes.class)) {
            if (method.name().equals(name) && method.type().parameterCount() == arity) {
                return method;
            }
        }
        throw new IllegalStateException("JdkSubstitutes has no " + name + " of " + arity + " parameters");
    }
}
