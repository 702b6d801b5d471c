package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.frontend.pack.Segment;
import dev.sugarcube.runtime.transfer.Differences;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The bytes of one segment or NIO buffer. A copy is an array of bytes. */
final class MemoryContents implements Contents {
    /** The size of the largest elements that kernels have written. Changes to one such element conflict. */
    private int elementBytes = 1;

    static MemorySegment memoryOf(Object object) {
        return object instanceof byte[] copy ? MemorySegment.ofArray(copy) : Segment.memoryOf(object);
    }

    /** The twin, for writing elements of a layout. */
    static MemorySegment toWrite(Kept kept, ValueLayout layout) {
        MemoryContents contents = (MemoryContents) kept.contents;
        contents.elementBytes = Math.max(contents.elementBytes, (int) layout.byteSize());
        return memoryOf(kept.twinToWrite());
    }

    @Override
    public boolean isAccessible(Object object) {
        MemorySegment memory = memoryOf(object);
        return memory.scope().isAlive() && memory.isAccessibleBy(Thread.currentThread());
    }

    @Override
    public Object copy(Object object) {
        if (memoryOf(object).byteSize() > Integer.MAX_VALUE - Long.BYTES) {
            throw new IllegalArgumentException(
                    "A segment of " + memoryOf(object).byteSize()
                            + " bytes cannot be kept: the limit is 2 GiB.\nFix: copy it to a device array.");
        }
        return memoryOf(object).toArray(ValueLayout.JAVA_BYTE);
    }

    @Override
    public Object present(Object copy, Object original) {
        return original instanceof MemorySegment ? memoryOf(copy(copy)) : copy(copy);
    }

    @Override
    public boolean areSame(Object first, Object second) {
        return memoryOf(first).mismatch(memoryOf(second)) < 0;
    }

    @Override
    public void merge(Object base, Object changed, Object target, Differences.Conflicts conflicts) {
        long whole = memoryOf(base).byteSize() / elementBytes * elementBytes;
        merge(base, changed, target, 0, whole, elementBytes, conflicts);
        merge(base, changed, target, whole, memoryOf(base).byteSize() - whole, 1, conflicts);
    }

    private static void merge(
            Object base,
            Object changed,
            Object target,
            long start,
            long length,
            int size,
            Differences.Conflicts conflicts) {
        MemorySegment from = memoryOf(changed).asSlice(start, length);
        MemorySegment to = memoryOf(target).asSlice(start, length);
        Differences.merge(
                memoryOf(base).asSlice(start, length),
                from,
                to,
                size,
                (at, bytes) -> MemorySegment.copy(from, at, to, at, bytes),
                (at, bytes) -> conflicts.accept((int) (start + at), (int) (bytes / size)));
    }

    @Override
    public String describe(int slot) {
        return "the element at byte " + slot;
    }
}
