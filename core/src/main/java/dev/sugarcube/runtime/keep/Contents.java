package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.frontend.refusal.Libraries;
import java.lang.reflect.Modifier;
import java.util.BitSet;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * How to walk, copy and compare the objects of one class. A slot is a place in one that a kernel may write: an element or a
 * field. Each method also takes the copies that {@link #copy} makes.
 */
interface Contents {
    /** For the classes that are not looked into. */
    Contents NONE = new Contents() {};

    ClassValue<Contents> BY_CLASS = new ClassValue<>() {
        @Override
        protected Contents computeValue(Class<?> type) {
            if (type.isArray()) {
                return type.getComponentType().isPrimitive() ? NONE : new ArrayContents();
            } else if (type == Optional.class) {
                return new Contents() {
                    @Override
                    public void forEachReference(Object object, Consumer<Object> action) {
                        ((Optional<?>) object).ifPresent(action);
                    }
                };
            }
            Class<?> base = type;
            while (!Libraries.isJdk(base.getName())) {
                base = base.getSuperclass();
            }
            boolean isCollection = Collection.class.isAssignableFrom(base) || Map.class.isAssignableFrom(base);
            if (base == BitSet.class || (isCollection && (base == type || !isAbstract(base)))) {
                return new CollectionContents();
            }
            return base == type || base == Enum.class || base == Thread.class ? NONE : FieldContents.of(type);
        }

        private static boolean isAbstract(Class<?> type) {
            return Modifier.isAbstract(type.getModifiers());
        }
    };

    static Contents of(Object object) {
        return BY_CLASS.get(object.getClass());
    }

    /** Nulls are left out. */
    default void forEachReference(Object object, Consumer<Object> action) {}

    /** Whether the object itself can change, and so needs a copy. */
    default boolean isMutable() {
        return false;
    }

    /** A shallow copy of what can change. */
    default Object copy(Object object) {
        return object;
    }

    /** Makes a copy fit for the user's eyes. */
    default Object complete(Object copy, Object original) {
        return copy;
    }

    default int slots(Object object) {
        return 0;
    }

    /** Numbers are compared by their bits, and references by identity. */
    default boolean isSame(Object first, Object second, int slot) {
        return true;
    }

    default boolean isSame(Object first, Object second) {
        boolean isSame = slots(first) == slots(second);
        for (int slot = 0; isSame && slot < slots(first); slot++) {
            isSame = isSame(first, second, slot);
        }
        return isSame;
    }

    default void move(Object from, Object to, int slot) {}

    default String describe(int slot) {
        return "element " + slot;
    }
}
