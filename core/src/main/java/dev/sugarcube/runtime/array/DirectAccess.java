package dev.sugarcube.runtime.array;

import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Use;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * While it is open, the calling thread and those that it starts reach a device's heap arrays in place. A kernel that runs
 * as plain Java would otherwise pay for a transfer at each element.
 */
public final class DirectAccess implements AutoCloseable {
    private static final InheritableThreadLocal<@Nullable DirectAccess> CURRENT = new InheritableThreadLocal<>();

    private final DeviceArrays device;
    private final Map<Allocation, MemorySegment> pinned = new ConcurrentHashMap<>();
    private final @Nullable DirectAccess outer = CURRENT.get();
    private volatile boolean closed;

    private DirectAccess(DeviceArrays device) {
        this.device = device;
    }

    public static DirectAccess open(DeviceArrays device) {
        DirectAccess access = new DirectAccess(device);
        CURRENT.set(access);
        return access;
    }

    /** The view's own memory, or null if the calling thread must use transfers. */
    static @Nullable MemorySegment to(ArrayView view) {
        DirectAccess access = view.device().runsLambdas() ? CURRENT.get() : null;
        if (access == null || access.closed || !access.device.isSameDevice(view.device())) {
            return null;
        }
        Use use = view.reading();
        if (!access.pinned.containsKey(use.allocation())
                && access.device.scheduler().errors().isMarked(allOf(use.allocation()))) {
            // Transfers tell spoilt elements from the others, and make those that they overwrite readable.
            return null;
        }
        return access.pinned.computeIfAbsent(use.allocation(), access::pin).asSlice(use.start(), view.bytes());
    }

    private MemorySegment pin(Allocation allocation) {
        ArrayTransfers.settleAndHold(device, allOf(allocation));
        return allocation.span().host();
    }

    private static Use allOf(Allocation allocation) {
        return Use.reading(allocation, 0, allocation.bytes());
    }

    @Override
    public void close() {
        closed = true;
        CURRENT.set(outer);
        pinned.keySet().forEach(device::takeBack);
    }
}
