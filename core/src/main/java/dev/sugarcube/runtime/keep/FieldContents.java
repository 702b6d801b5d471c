package dev.sugarcube.runtime.keep;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of a program's own class, or of a part of one of the JDK's collections. */
final class FieldContents implements Contents {
    private static final List<Class<?>> JDK_DATA =
            List.of(Collection.class, Map.class, Map.Entry.class, BitSet.class, Optional.class);

    /** A map sets these when it is first read that way, which must not end its graphs. */
    private static final Set<String> VIEWS = Set.of("keySet", "values", "entrySet", "navigableKeySet", "descendingMap");

    private final Class<?> type;
    private final Field[] references;
    private final Slot[] slots;
    private final List<Field> finals;
    private @Nullable Constructor<?> blank;

    private FieldContents(Class<?> type, List<Field> fields) {
        this.type = type;
        this.references =
                fields.stream().filter(field -> !isValue(field.getType(), 0)).toArray(Field[]::new);
        this.slots =
                fields.stream().filter(field -> !isFinal(field)).map(Slot::new).toArray(Slot[]::new);
        this.finals = fields.stream().filter(FieldContents::isFinal).toList();
    }

    static Contents of(Class<?> type) {
        if (isValue(type, 0)
                || Enum.class.isAssignableFrom(type)
                || Thread.class.isAssignableFrom(type)
                || isOurs(type)) {
            return NONE;
        }
        List<Field> fields = new ArrayList<>(Linker.instanceFields(type));
        fields.removeIf(field -> !holdsData(field.getDeclaringClass()) || !opens(field));
        return holdsData(type) ? new FieldContents(type, fields) : NONE;
    }

    /** Whether neither an object of the type nor any that it leads to can change. */
    private static boolean isValue(Class<?> type, int depth) {
        return type.isPrimitive()
                || type.isEnum()
                || type == String.class
                || JdkTypes.isBox(type)
                || (type.isRecord()
                        && depth < 4
                        && Stream.of(type.getRecordComponents()).allMatch(part -> isValue(part.getType(), depth + 1)));
    }

    /** Those lead to the whole runtime. A program may be in one jar with Sugarcube, or in its packages, but hardly both. */
    private static boolean isOurs(Class<?> type) {
        return type.getPackageName().startsWith(SugarcubeException.class.getPackageName())
                && type.getProtectionDomain() == FieldContents.class.getProtectionDomain();
    }

    private static boolean holdsData(Class<?> type) {
        return !Libraries.isJdk(type.getName())
                || JDK_DATA.stream()
                        .anyMatch(kind -> kind.isAssignableFrom(type) || kind.isAssignableFrom(type.getNestHost()));
    }

    /** No kernel can read a field that stays closed. */
    private static boolean opens(Field field) {
        try {
            Linker.open(field);
            return true;
        } catch (Refusal _) {
            return false;
        }
    }

    /** The array that a kernel reads in place of a string, or null if none can. */
    static @Nullable Object bytesOf(String text) {
        Field value = Linker.field(String.class, "value");
        return opens(value) ? read(value, text) : null;
    }

    static boolean isFinal(Field field) {
        return Modifier.isFinal(field.getModifiers());
    }

    @Override
    public void forEachReference(Object object, Consumer<Object> action) {
        for (Field field : references) {
            Object value = read(field, object);
            if (value != null) {
                action.accept(value);
            }
        }
    }

    /** The objects that a collection's own object or node is made of. Its elements are in fields of type Object. */
    void forEachPart(Object object, Consumer<Object> action) {
        for (Field field : references) {
            Object part = field.getType() == Object.class ? null : read(field, object);
            if (part != null) {
                action.accept(part);
            }
        }
    }

    /** Each array of references that a field has in the twin, with the one that it has on the host. */
    void forEachArray(Object twin, Object host, BiConsumer<Object[], Object[]> action) {
        for (Field field : references) {
            if (read(field, isFinal(field) ? host : twin) instanceof Object[] own
                    && read(field, host) instanceof Object[] hosts) {
                action.accept(own, hosts);
            }
        }
    }

    @Override
    public Object copy(Object object) {
        if (slots.length == 0) {
            return object;
        }
        Object copy = blank();
        for (Slot slot : slots) {
            slot.move(object, copy);
        }
        return copy;
    }

    /** An object whose fields are all zero. */
    Object blank() {
        try {
            blank = blank != null ? blank : blankConstructor();
            return blank.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("An object of " + type + " cannot be copied", e);
        }
    }

    /** It runs none of the class's code. The JDK exports the factory for serializers, but javac warns of its name. */
    private Constructor<?> blankConstructor() throws ReflectiveOperationException {
        Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
        return (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                .invoke(factory.getMethod("getReflectionFactory").invoke(null), type, Object.class.getConstructor());
    }

    @Override
    public Object present(Object copy, Object original) {
        Object whole = copy(copy);
        finals.forEach(field -> write(field, whole, read(field, original)));
        return whole;
    }

    @Override
    public int slots(Object object) {
        return slots.length;
    }

    @Override
    public boolean isReference(int slot) {
        Field field = slots[slot].field;
        return !field.getType().isPrimitive()
                && !(VIEWS.contains(field.getName())
                        && Libraries.isJdk(field.getDeclaringClass().getName()));
    }

    @Override
    public boolean areSame(Object first, Object second, int slot) {
        return slots[slot].isSameIn(first, second);
    }

    Slot slotOf(Field field) {
        return Stream.of(slots)
                .filter(slot -> slot.field.equals(field))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void move(Object from, Object to, int slot) {
        slots[slot].move(from, to);
    }

    static void write(Field field, Object object, @Nullable Object value) {
        try {
            field.set(object, value);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field has been opened", e);
        }
    }

    static @Nullable Object read(Field field, Object object) {
        try {
            return field.get(object);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field has been opened", e);
        }
    }

    @Override
    public String describe(int slot) {
        return "the field " + slots[slot].field.getName();
    }
}
