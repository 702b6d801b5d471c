package dev.sugarcube.runtime.keep;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The fields of a program's own class. A copy has only those that are not final, which are its slots. */
final class FieldContents implements Contents {
    private final Class<?> type;
    private final Field[] references;
    private final Field[] slots;
    private final List<Field> finals;
    private @Nullable Constructor<?> blank;

    private FieldContents(Class<?> type, List<Field> fields) {
        this.type = type;
        this.references =
                fields.stream().filter(field -> mayLeadOn(field.getType())).toArray(Field[]::new);
        this.slots = fields.stream().filter(field -> !isFinal(field)).toArray(Field[]::new);
        this.finals = fields.stream().filter(FieldContents::isFinal).toList();
    }

    static Contents of(Class<?> type) {
        // A device, or anything else of Sugarcube's, leads to the whole runtime.
        if (type.getPackageName().startsWith(SugarcubeException.class.getPackageName()) && isOurs(type)) {
            return NONE;
        }
        List<Field> fields = new ArrayList<>();
        for (Class<?> owner = type; !Libraries.isJdk(owner.getName()); owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                // No kernel can read a field that stays closed.
                if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                    fields.add(field);
                }
            }
        }
        FieldContents contents = new FieldContents(type, fields);
        return contents.references.length + contents.slots.length == 0 ? NONE : contents;
    }

    /** A program may be in one jar with Sugarcube, or in one of its packages, but hardly both. */
    private static boolean isOurs(Class<?> type) {
        return type.getProtectionDomain() == FieldContents.class.getProtectionDomain();
    }

    private static boolean mayLeadOn(Class<?> type) {
        return !type.isPrimitive() && !type.isEnum() && !JdkTypes.isBox(type);
    }

    private static boolean isFinal(Field field) {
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

    @Override
    public boolean isMutable() {
        return slots.length > 0;
    }

    @Override
    public Object copy(Object object) {
        try {
            blank = blank != null ? blank : blankConstructor();
            Object copy = blank.newInstance();
            for (Field field : slots) {
                move(field, object, copy);
            }
            return copy;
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
    public Object complete(Object copy, Object original) {
        finals.forEach(field -> move(field, original, copy));
        return copy;
    }

    @Override
    public int slots(Object object) {
        return slots.length;
    }

    @Override
    public boolean isSame(Object first, Object second, int slot) {
        Field field = slots[slot];
        return field.getType().isPrimitive()
                ? bitsOf(field, first) == bitsOf(field, second)
                : read(field, first) == read(field, second);
    }

    private static long bitsOf(Field field, Object object) {
        return switch (read(field, object)) {
            case Double number -> Double.doubleToRawLongBits(number);
            case Float number -> Float.floatToRawIntBits(number);
            case Number number -> number.longValue();
            case Character letter -> letter;
            case null, default -> Boolean.TRUE.equals(read(field, object)) ? 1 : 0;
        };
    }

    @Override
    public void move(Object from, Object to, int slot) {
        move(slots[slot], from, to);
    }

    private static void move(Field field, Object from, Object to) {
        try {
            field.set(to, field.get(from));
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field has been opened", e);
        }
    }

    private static @Nullable Object read(Field field, Object object) {
        try {
            return field.get(object);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field has been opened", e);
        }
    }

    @Override
    public String describe(int slot) {
        return "the field " + slots[slot].getName();
    }
}
