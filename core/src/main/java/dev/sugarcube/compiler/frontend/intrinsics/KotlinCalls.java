package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import org.jspecify.annotations.Nullable;

/** What Kotlin's compiler and library need beyond plain bytecode. */
public final class KotlinCalls {
    private KotlinCalls() {}

    public static boolean isLibrary(String className) {
        return className.startsWith("kotlin.");
    }

    /** The checks behind {@code !!} and {@code lateinit} trim their exception's stack trace, which a kernel has not. */
    public static JdkIntrinsics.@Nullable Handler handlerOf(JavaMethod method) {
        if (!method.owner().getName().equals("kotlin.jvm.internal.Intrinsics")
                || !method.name().equals("sanitizeStackTrace")) {
            return null;
        }
        return (_, state, _, arguments) -> {
            state.push(arguments.getFirst());
            return state;
        };
    }
}
