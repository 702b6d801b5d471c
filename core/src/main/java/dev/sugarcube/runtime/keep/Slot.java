package dev.sugarcube.runtime.keep;

import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;

/** Compares and copies one field that is not final. Reflection would box each number of a million objects. */
final class Slot {
    final Field field;

    private final MethodHandle same;
    private final MethodHandle move;
    private final MethodHandle gather;
    private final MethodHandle scatter;

    /** The field has been opened. */
    Slot(Field field) {
        this.field = field;
        Class<?> type = field.getType().isPrimitive() ? field.getType() : Object.class;
        Class<?> compared = type == Object.class || type == float.class || type == double.class ? type : long.class;
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodHandle get = lookup.unreflectGetter(field).asType(methodType(type, Object.class));
            MethodHandle set = lookup.unreflectSetter(field).asType(methodType(void.class, Object.class, type));
            MethodHandle bits = MethodHandles.explicitCastArguments(get, methodType(compared, Object.class));
            MethodHandle load = MethodHandles.arrayElementGetter(type.arrayType());
            MethodHandle store = MethodHandles.arrayElementSetter(type.arrayType());
            this.same = filterArguments(
                    lookup.findStatic(Slot.class, "isSame", methodType(boolean.class, compared, compared)),
                    0,
                    bits,
                    bits);
            this.move = filterArguments(set, 1, get);
            this.gather = filterArguments(store, 2, get)
                    .asType(methodType(void.class, Object.class, int.class, Object.class));
            this.scatter = MethodHandles.collectArguments(set, 1, load)
                    .asType(methodType(void.class, Object.class, Object.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The field has been opened", e);
        }
    }

    static boolean isSame(Object first, Object second) {
        return first == second;
    }

    static boolean isSame(long first, long second) {
        return first == second;
    }

    static boolean isSame(float first, float second) {
        return Float.floatToRawIntBits(first) == Float.floatToRawIntBits(second);
    }

    static boolean isSame(double first, double second) {
        return Double.doubleToRawLongBits(first) == Double.doubleToRawLongBits(second);
    }

    boolean isSameIn(Object first, Object second) {
        try {
            return (boolean) same.invokeExact(first, second);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    void move(Object from, Object to) {
        try {
            move.invokeExact(to, from);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    void gather(Object from, Object column, int index) {
        try {
            gather.invokeExact(column, index, from);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    void scatter(Object column, int index, Object to) {
        try {
            scatter.invokeExact(to, column, index);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    private static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return (RuntimeException) thrown;
    }
}
