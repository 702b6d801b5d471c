package dev.sugarcube.compiler.frontend.pack;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/**
 * Where kernels find an array's elements and an object's fields that are not final. That is in the object itself, unless it
 * is kept. The flag tells references from numbers.
 */
public interface Holders {
    /** If not, each object is its own holder. */
    default boolean keepsAnything() {
        return false;
    }

    default Object toRead(Object object, boolean references) {
        return object;
    }

    default Object toWrite(Object object, boolean references) {
        return object;
    }

    /** Takes a segment or an NIO buffer, and the layout of the elements if they are to be written. */
    default MemorySegment memoryOf(Object object, @Nullable ValueLayout written) {
        return Segment.memoryOf(object);
    }
}
