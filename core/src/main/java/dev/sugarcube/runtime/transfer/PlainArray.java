package dev.sugarcube.runtime.transfer;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.HostArrays;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Use;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * A device's copy of a plain Java array, for one launch. Unless the launch provably writes every element that
 * comes back, only those that differ from what went up are stored, so other threads' changes to the rest survive.
 */
public final class PlainArray {
    private final Object array;
    private final Element element;
    private final Use use;
    private @Nullable MemorySegment uploaded;

    /** The use covers the array's first elements. */
    public PlainArray(Object array, Element element, Use use) {
        this.array = array;
        this.element = element;
        this.use = use;
    }

    /** Uploads the array unless that is needless. With {@code whole}, every element is known to be written. */
    public void upload(Transfers transfers, TaskStream stream, boolean whole) {
        if (whole && !use.reads()) {
            return;
        }
        int length = (int) (use.end() / element.bytes());
        boolean compares = use.writes() && !whole;
        MemorySegment source;
        if (array instanceof boolean[] booleans) {
            byte[] bytes = new byte[length];
            for (int i = 0; i < length; i++) {
                bytes[i] = (byte) (booleans[i] ? 1 : 0);
            }
            source = MemorySegment.ofArray(bytes);
        } else if (compares) {
            source = HostArrays.segmentOf(Array.newInstance(element.javaType(), length));
            HostCopy.copy(HostArrays.segmentOf(array).asSlice(0, use.end()), source);
        } else {
            source = HostArrays.segmentOf(array).asSlice(0, use.end());
        }
        uploaded = compares ? source : null;
        transfers.write(stream, source, use);
    }

    /** Brings back what the launch wrote, and returns the reason if it cannot. */
    public @Nullable SugarcubeException download(Transfers transfers, TaskStream stream) {
        return use.writes() ? transfers.read(stream, use, this::merge, true) : null;
    }

    private void merge(MemorySegment piece, long offset) {
        if (uploaded == null) {
            store(piece, offset);
            return;
        }
        MemorySegment before = uploaded.asSlice(offset, piece.byteSize());
        long size = piece.byteSize();
        for (long end = 0; end < size; ) {
            long mismatch = MemorySegment.mismatch(piece, end, size, before, end, size);
            if (mismatch < 0) {
                return;
            }
            long start = end + mismatch - mismatch % element.bytes();
            end = start + element.bytes();
            while (end < size && bitsAt(piece, end) != bitsAt(before, end)) {
                end += element.bytes();
            }
            store(piece.asSlice(start, end - start), offset + start);
        }
    }

    private long bitsAt(MemorySegment segment, long offset) {
        return switch (element.bytes()) {
            case 1 -> segment.get(ValueLayout.JAVA_BYTE, offset);
            case 2 -> segment.get(ValueLayout.JAVA_SHORT_UNALIGNED, offset);
            case 4 -> segment.get(ValueLayout.JAVA_INT_UNALIGNED, offset);
            default -> segment.get(ValueLayout.JAVA_LONG_UNALIGNED, offset);
        };
    }

    private void store(MemorySegment run, long offset) {
        if (array instanceof boolean[] booleans) {
            for (int i = 0; i < run.byteSize(); i++) {
                booleans[(int) offset + i] = run.get(ValueLayout.JAVA_BYTE, i) != 0;
            }
        } else {
            HostCopy.copy(run, HostArrays.segmentOf(array).asSlice(offset, run.byteSize()));
        }
    }
}
