package dev.sugarcube.runtime.transfer;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.concurrent.atomic.AtomicBoolean;

/** Finds the elements whose bits differ between arrays of primitives of one type and length. */
public final class Differences {
    /** Takes a run of elements. Several threads may call it at once. */
    public interface Conflicts {
        void accept(int first, int count);
    }

    /** Takes a run of elements, in bytes. */
    public interface Runs {
        void accept(long start, long bytes);
    }

    private Differences() {}

    public static boolean areSame(Object first, Object second) {
        AtomicBoolean differs = new AtomicBoolean();
        HostCopy.inPieces((long) Array.getLength(first) * sizeOf(first), (start, bytes) -> {
                    if (!differs.get()
                            && HostArrays.read(first, start, bytes).mismatch(HostArrays.read(second, start, bytes))
                                    >= 0) {
                        differs.set(true);
                    }
                })
                .join();
        return !differs.get();
    }

    /** Gives the target the elements in which {@code changed} differs from the base, unless the target differs there too. */
    public static void merge(Object base, Object changed, Object target, Conflicts conflicts) {
        int size = sizeOf(base);
        HostCopy.inPieces((long) Array.getLength(base) * size, (start, bytes) -> {
                    MemorySegment theirs = HostArrays.read(changed, start, bytes);
                    merge(
                            HostArrays.read(base, start, bytes),
                            theirs,
                            HostArrays.read(target, start, bytes),
                            size,
                            (at, length) -> HostArrays.write(theirs.asSlice(at, length), target, start + at),
                            (at, length) -> conflicts.accept((int) ((start + at) / size), (int) (length / size)));
                })
                .join();
    }

    /** Sorts the elements in which {@code theirs} differs from the base into those where {@code ours} does not, and the rest. */
    public static void merge(
            MemorySegment base, MemorySegment theirs, MemorySegment ours, int size, Runs free, Runs conflicts) {
        forEachRun(theirs, base, size, (run, length) -> {
            long[] done = {run};
            forEachRun(ours.asSlice(run, length), base.asSlice(run, length), size, (at, both) -> {
                free.accept(done[0], run + at - done[0]);
                conflicts.accept(run + at, both);
                done[0] = run + at + both;
            });
            free.accept(done[0], run + length - done[0]);
        });
    }

    private static int sizeOf(Object array) {
        return Element.of(array.getClass().getComponentType()).bytes();
    }

    /** Gives the action each run of such elements, in bytes. */
    static void forEachRun(MemorySegment first, MemorySegment second, int elementBytes, Runs action) {
        long size = first.byteSize();
        for (long end = 0; end < size; ) {
            long mismatch = MemorySegment.mismatch(first, end, size, second, end, size);
            if (mismatch < 0) {
                return;
            }
            long start = end + mismatch - mismatch % elementBytes;
            end = start + elementBytes;
            while (end < size && bitsAt(first, end, elementBytes) != bitsAt(second, end, elementBytes)) {
                end += elementBytes;
            }
            action.accept(start, end - start);
        }
    }

    private static long bitsAt(MemorySegment segment, long offset, int bytes) {
        return switch (bytes) {
            case 1 -> segment.get(ValueLayout.JAVA_BYTE, offset);
            case 2 -> segment.get(ValueLayout.JAVA_SHORT_UNALIGNED, offset);
            case 4 -> segment.get(ValueLayout.JAVA_INT_UNALIGNED, offset);
            default -> segment.get(ValueLayout.JAVA_LONG_UNALIGNED, offset);
        };
    }
}
