package dev.sugarcube.compiler.frontend.pack;

import java.lang.ref.SoftReference;
import java.lang.reflect.Array;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The arrays of numbers that one launch hands on to the next of its kernel. New large arrays would start a collection of
 * garbage at nearly every launch. It holds none of the user's objects, and the JVM may drop it.
 */
final class Scratch {
    /** Holds that of a layout while no launch uses it. */
    static final class Shelf {
        private final AtomicReference<@Nullable SoftReference<Scratch>> spare = new AtomicReference<>();

        Scratch take() {
            SoftReference<Scratch> reference = spare.getAndSet(null);
            Scratch scratch = reference == null ? null : reference.get();
            return scratch == null ? new Scratch() : scratch;
        }

        void put(Scratch scratch) {
            spare.set(new SoftReference<>(scratch));
        }
    }

    private final Map<Object, Object> arrays = new HashMap<>();
    private final Map<Class<?>, DistinctObjects> distinct = new HashMap<>();

    /** It has zeros, or what the last launch left under that key. */
    Object array(Object key, Class<?> element, int length) {
        return arrays.compute(
                key,
                (_, known) ->
                        known != null && Array.getLength(known) == length ? known : Array.newInstance(element, length));
    }

    DistinctObjects distinct(Class<?> type) {
        return distinct.computeIfAbsent(type, DistinctObjects::new);
    }
}
