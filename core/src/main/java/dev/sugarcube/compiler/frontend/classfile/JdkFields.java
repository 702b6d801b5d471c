package dev.sugarcube.compiler.frontend.classfile;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.Comparator;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The private fields of boxes, enums, optionals and comparators, whose contents the JDK gives out only by a method. */
public final class JdkFields {
    /** Stands for an object's identity hash, which the JVM keeps in no field. */
    public static final Field IDENTITY_HASH = Linker.field(Header.class, "identityHash");

    private record Header(int identityHash) {}

    /** Where the JDK's maps keep their views once they have made them. */
    private static final Set<String> VIEWS = Set.of("keySet", "values", "entrySet", "navigableKeySet", "descendingMap");

    private JdkFields() {}

    /** Whether a map works as well if the field is always null. */
    public static boolean isCache(Field field) {
        return VIEWS.contains(field.getName())
                && !Modifier.isFinal(field.getModifiers())
                && field.getDeclaringClass().getPackage() == Set.class.getPackage();
    }

    public static boolean has(Field field) {
        Class<?> declaring = field.getDeclaringClass();
        return declaring == Header.class
                || JdkTypes.isBox(declaring)
                || JdkTypes.isOptional(declaring)
                || (declaring == Enum.class && !field.getName().equals("name"));
    }

    /** What a static field holds, if it is one of the JDK's two comparators of natural order. */
    public static @Nullable Object comparatorIn(Field field) {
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
    public static @Nullable Object read(Field field, Object owner) {
        if (field.getDeclaringClass() == Header.class) {
            return System.identityHashCode(owner);
        }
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
    public static Object boxAgain(Object box) {
        return switch (box) {
            case Byte number -> Byte.valueOf(number.byteValue());
            case Short number -> Short.valueOf(number.shortValue());
            case Character letter -> Character.valueOf(letter.charValue());
            case Integer number -> Integer.valueOf(number.intValue());
            default -> Long.valueOf(((Long) box).longValue());
        };
    }
}
