package dev.sugarcube.runtime.keep;

import dev.sugarcube.runtime.transfer.Differences;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.function.Consumer;

/**
 * How to walk, copy and compare the objects of one class. A slot is an element, or a field that is not final. Each method
 * also takes the copies that {@link #copy} makes.
 */
interface Contents {
    /** For the classes that are not looked into. */
    Contents NONE = new Contents() {};

    ClassValue<Contents> BY_CLASS = new ClassValue<>() {
        @Override
        protected Contents computeValue(Class<?> type) {
            if (!type.isArray()) {
                return FieldContents.of(type);
            }
            return type.getComponentType().isPrimitive() ? new PrimitiveContents() : new ArrayContents();
        }
    };

    static Contents of(Object object) {
        return isMemory(object) ? new MemoryContents() : BY_CLASS.get(object.getClass());
    }

    static boolean isMemory(Object object) {
        return object instanceof MemorySegment || object instanceof Buffer;
    }

    /** Whether the calling thread can read it. */
    default boolean isAccessible(Object object) {
        return true;
    }

    /** Nulls are left out. */
    default void forEachReference(Object object, Consumer<Object> action) {}

    /** A shallow copy of the slots. An object that has none is its own. */
    default Object copy(Object object) {
        return object;
    }

    /** A copy that is fit for the user's eyes. */
    default Object present(Object copy, Object original) {
        return copy(copy);
    }

    default int slots(Object object) {
        return 0;
    }

    default boolean isReference(int slot) {
        return false;
    }

    /** Numbers are compared by their bits, and references by identity. */
    default boolean areSame(Object first, Object second, int slot) {
        return true;
    }

    default void move(Object from, Object to, int slot) {}

    default boolean areSame(Object first, Object second) {
        for (int slot = 0; slot < slots(first); slot++) {
            if (!areSame(first, second, slot)) {
                return false;
            }
        }
        return true;
    }

    default boolean haveSameReferences(Object first, Object second) {
        for (int slot = 0; slot < slots(first); slot++) {
            if (isReference(slot) && !areSame(first, second, slot)) {
                return false;
            }
        }
        return true;
    }

    /** Gives the target the slots in which {@code changed} differs from the base, unless the target differs there too. */
    default void merge(Object base, Object changed, Object target, Differences.Conflicts conflicts) {
        for (int slot = 0; slot < slots(base); slot++) {
            if (areSame(changed, base, slot)) {
                continue;
            }
            if (slot < slots(target) && areSame(target, base, slot)) {
                move(changed, target, slot);
            } else {
                conflicts.accept(slot, 1);
            }
        }
    }

    default String describe(int slot) {
        return "element " + slot;
    }
}
