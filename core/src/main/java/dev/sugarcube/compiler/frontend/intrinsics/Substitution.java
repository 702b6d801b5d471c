package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.routines.jdk.JdkSubstitutes;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Inlines one of the {@link JdkSubstitutes} in place of the method that is called. */
enum Substitution implements Intrinsic {
    SAME_NAME;

    @Override
    public @Nullable State evaluate(Invocation call) {
        return inline(call, call.method().name());
    }

    static @Nullable State inline(Invocation call, String name) {
        return call.evaluator().inline(call.state(), find(name, call.method()), call.arguments());
    }

    /** Primitive parameters tell overloads apart. References do not, since one substitute serves all types of array. */
    static JavaMethod find(String name, JavaMethod replaced) {
        List<TypeKind> parameters = parametersOf(replaced);
        for (JavaMethod method : Linker.methodsOf(JdkSubstitutes.class)) {
            if (method.name().equals(name) && parametersOf(method).equals(parameters)) {
                return method;
            }
        }
        throw new IllegalStateException("JdkSubstitutes has no " + name + parameters + " for " + replaced);
    }

    private static List<TypeKind> parametersOf(JavaMethod method) {
        List<TypeKind> kinds = new ArrayList<>(method.is(Modifier.STATIC) ? List.of() : List.of(TypeKind.REFERENCE));
        for (ClassDesc type : method.type().parameterList()) {
            kinds.add(TypeKind.from(type));
        }
        return kinds;
    }
}
