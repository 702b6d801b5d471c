package dev.sugarcube.runtime.transfer;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * Bytes of a plain Java array that go to a device and come back. Unless the launch provably writes all of them, only the
 * elements that differ from what went up are stored, so other threads' changes to the rest survive.
 */
final class PlainRange {
    private final Object array;
    private final Element element;
    private final long start;
    private final long bytes;
    private @Nullable MemorySegment uploaded;

    PlainRange(Object array, Element element, long start, long bytes) {
        this.array = array;
        this.element = element;
        this.start = start;
        this.bytes = bytes;
    }

    /** What is to go up. If it is to be compared later, it is a copy. */
    MemorySegment source(boolean compares) {
        MemorySegment source = HostArrays.read(array, start, bytes);
        if (compares && element != Element.BOOLEAN) {
            Object copy = Array.newInstance(element.javaType(), (int) (bytes / element.bytes()));
            HostCopy.copy(source, HostArrays.segmentOf(copy));
            source = HostArrays.segmentOf(copy);
        }
        uploaded = compares ? source : null;
        return source;
    }

    /** Takes a piece of what has come back, at an offset in the range. */
    void merge(MemorySegment piece, long offset) {
        if (uploaded == null) {
            HostArrays.write(piece, array, start + offset);
            return;
        }
        Differences.forEachRun(
                piece,
                uploaded.asSlice(offset, piece.byteSize()),
                element.bytes(),
                (at, length) -> HostArrays.write(piece.asSlice(at, length), array, start + offset + at));
    }
}
