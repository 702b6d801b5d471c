package dev.sugarcube.compiler.frontend.classfile;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The private fields of boxes, enums, optionals, comparators and buffers, whose contents the JDK gives out only by a method. */
public final class JdkFields {
    /**
     * Its fields stand for what objects tell only by a method.
     *
     * @param misalignment a segment's address, modulo 8
     */
    private record Properties(
            int identityHash,
            long byteSize,
            int misalignment,
            int byteAlignment,
            boolean isReadOnly,
            boolean isBigEndian) {}

    private static final Set<String> BUFFER_BOUNDS = Set.of("position", "limit", "capacity");

    /** Where the JDK's maps keep their views once they have made them. */
    private static final Set<String> VIEWS = Set.of("keySet", "values", "entrySet", "navigableKeySet", "descendingMap");

    /** These read such a field only once in each call. */
    private static final Set<Class<?>> MAPS =
            Set.of(AbstractMap.class, HashMap.class, TreeMap.class, EnumMap.class, IdentityHashMap.class);

    private JdkFields() {}

    /** What stands for one of the {@link Properties}. */
    public static Field property(String name) {
        return Linker.field(Properties.class, name);
    }

    /** Whether a map works as well if the field is always null. */
    public static boolean isCache(Field field) {
        return VIEWS.contains(field.getName()) && MAPS.contains(field.getDeclaringClass());
    }

    public static boolean has(Field field) {
        Class<?> declaring = field.getDeclaringClass();
        return declaring == Properties.class
                || (declaring == Buffer.class && BUFFER_BOUNDS.contains(field.getName()))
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
        if (field.getDeclaringClass() == Properties.class || field.getDeclaringClass() == Buffer.class) {
            return readProperty(field.getName(), owner);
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

    private static Object readProperty(String name, Object owner) {
        return switch (name) {
            case "identityHash" -> System.identityHashCode(owner);
            case "byteSize" -> ((MemorySegment) owner).byteSize();
            case "misalignment" -> (int) (((MemorySegment) owner).address() % Long.BYTES);
            case "byteAlignment" -> (int) Math.min(((ValueLayout) owner).byteAlignment(), Integer.MAX_VALUE);
            case "isReadOnly" ->
                owner instanceof Buffer buffer ? buffer.isReadOnly() : ((MemorySegment) owner).isReadOnly();
            case "isBigEndian" -> orderOf(owner) == ByteOrder.BIG_ENDIAN;
            case "position" -> ((Buffer) owner).position();
            case "limit" -> ((Buffer) owner).limit();
            default -> ((Buffer) owner).capacity();
        };
    }

    private static ByteOrder orderOf(Object owner) {
        return switch (owner) {
            case ByteBuffer bytes -> bytes.order();
            case ShortBuffer shorts -> shorts.order();
            case CharBuffer chars -> chars.order();
            case IntBuffer ints -> ints.order();
            case LongBuffer longs -> longs.order();
            case FloatBuffer floats -> floats.order();
            case DoubleBuffer doubles -> doubles.order();
            default -> ((ValueLayout) owner).order();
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
