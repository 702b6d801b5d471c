package dev.sugarcube.driver.cpu;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.headroom.Headroom;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * A Java array as storage. HotSpot vectorises loops over arrays, and runs them several times as fast as the same loops
 * over native memory.
 */
final class HeapStorage implements Storage {
    private static final int MAX_LENGTH = Integer.MAX_VALUE - 8;

    /** Dropped on closing, since a closed device array may stay reachable for long. */
    private @Nullable Object array;

    HeapStorage(Object array) {
        this.array = array;
    }

    static HeapStorage allocate(Element element, long bytes) {
        long length = bytes / element.bytes();
        long heap = Runtime.getRuntime().maxMemory();
        if (length > MAX_LENGTH) {
            throw new DeviceMemoryException(
                    "it takes " + length + " elements with its padding, and the JVM's arrays end at " + MAX_LENGTH);
        }
        // An array that took the reserve would leave no call able to start.
        Object reserve = Headroom.requireHeap();
        try {
            if (bytes < heap) {
                return new HeapStorage(Array.newInstance(element.javaType(), (int) length));
            }
        } catch (OutOfMemoryError _) {
            // Refused below.
        } finally {
            Reference.reachabilityFence(reserve);
        }
        throw new DeviceMemoryException(
                "the cpu device keeps its arrays on the Java heap of " + heap + " bytes (-Xmx)");
    }

    Object array() {
        return requireNonNull(array);
    }

    @Override
    public MemorySegment host() {
        return HostArrays.segmentOf(array());
    }

    @Override
    public long handle() {
        return 0;
    }

    @Override
    public void close() {
        array = null;
    }
}
