package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import java.lang.reflect.Field;
import java.util.Collections;
import java.util.Comparator;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The private fields of boxes, enums, optionals and comparators, whose contents the JDK gives out only by a method. */
final class JdkFields {
    private JdkFields() {}

    static boolean has(Field field) {
        Class<?> declaring = field.getDeclaringClass();
        return JdkTypes.isBox(declaring)
                || JdkTypes.isOptional(declaring)
                || (declaring == Enum.class && !field.getName().equals("name"));
    }

    /** What a static field holds, if it is one of the JDK's two comparators of natural order. */
    static @Nullable Object comparatorIn(Field field) {
        if (field.getDeclaringClass() == Comparator.naturalOrder().getClass() && field.isEnumConstant()) {
            return Comparator.naturalOrder();
        }
        return field.getDeclaringClass() == Collections.reverseOrder().getClass()
                        && field.getType() == field.getDeclaringClass()
                ? Collections.reverseOrder()
                : null;
    }

    /** Numbers come boxed. */
    @SuppressWarnings("EnumOrdinal") // The kernel's own code asks for it.
    static @Nullable Object read(Field field, Object owner) {
        boolean isFlag = field.getType() == boolean.class;
        return switch (owner) {
            case Enum<?> constant -> field.getName().equals("ordinal") ? constant.ordinal() : constant.hashCode();
            case Optional<?> optional -> optional.orElse(null);
            case OptionalInt optional -> isFlag ? optional.isPresent() : optional.orElse(0);
            case OptionalLong optional -> isFlag ? optional.isPresent() : optional.orElse(0);
            case OptionalDouble optional -> isFlag ? optional.isPresent() : optional.orElse(0);
            default -> owner;
        };
    }

    /** What {@code valueOf} gives for the value of a box of an integer. */
    static Object boxAgain(Object box) {
        return switch (box) {
            case Byte number -> Byte.valueOf(number.byteValue());
            case Short number -> Short.valueOf(number.shortValue());
            case Character letter -> Character.valueOf(letter.charValue());
            case Integer number -> Integer.valueOf(number.intValue());
            default -> Long.valueOf(((Long) box).longValue());
        };
    }
}
