package dev.sugarcube.compiler.frontend.classfile;

import dev.sugarcube.compiler.frontend.refusal.Libraries;
import java.lang.invoke.MethodType;
import java.util.Set;

/** The families of the JDK's classes whose objects the front end models itself. */
public final class JdkTypes {
    public static final Set<Class<?>> BOXES = Set.of(
            Boolean.class,
            Byte.class,
            Short.class,
            Character.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class);

    private JdkTypes() {}

    public static boolean isBox(Class<?> type) {
        return BOXES.contains(type);
    }

    /** The box of a primitive type; any other type is its own. */
    public static Class<?> boxOf(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    public static boolean isOptional(Class<?> type) {
        return type.getName().startsWith("java.util.Optional");
    }

    /** Whether this is {@link String}, {@link StringBuilder} or another of the JDK's sequences of characters. */
    public static boolean isString(Class<?> type) {
        return CharSequence.class.isAssignableFrom(type) && Libraries.isJdk(type.getName());
    }
}
