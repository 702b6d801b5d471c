package dev.sugarcube.runtime.transfer;

import dev.sugarcube.driver.Storage;
import dev.sugarcube.runtime.memory.Allocator;
import dev.sugarcube.runtime.pool.Block;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.Use;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The pinned host memory that users hold. A transfer whose segment lies in some goes without staging. */
public final class PinnedBlocks {
    /** A block, whose segment can no longer be touched once it is closed. */
    public final class Pinned {
        private final Allocation allocation;
        private final Arena scope = Arena.ofShared();
        private final MemorySegment segment;

        @SuppressWarnings("restricted")
        private Pinned(Allocation allocation) {
            this.allocation = allocation;
            this.segment = scheduler.queue().map(allocation.span()).reinterpret(scope, null);
        }

        public MemorySegment segment() {
            return segment;
        }

        public void close() {
            lock.run(() -> {
                if (byAddress.get(segment.address()) == this) {
                    // This throws while a native call is using the segment, and the block then stays.
                    scope.close();
                    byAddress.remove(segment.address());
                    scheduler.close(allocation);
                }
            });
        }
    }

    private final DeviceLock lock;
    private final Scheduler scheduler;
    private final Allocator allocator;
    private final NavigableMap<Long, Pinned> byAddress = new TreeMap<>();

    public PinnedBlocks(DeviceLock lock, Scheduler scheduler, Allocator allocator) {
        this.lock = lock;
        this.scheduler = scheduler;
        this.allocator = allocator;
    }

    public Pinned allocate(long bytes) {
        lock.retain();
        try {
            Block block = allocator.takeHost(Storage.Kind.PINNED, bytes);
            Allocation allocation = lock.call(() -> Allocation.in(block, bytes, false));
            try {
                Pinned pinned = new Pinned(allocation);
                pinned.segment.fill((byte) 0);
                lock.run(() -> byAddress.put(pinned.segment.address(), pinned));
                return pinned;
            } catch (RuntimeException | Error e) {
                scheduler.close(allocation);
                throw e;
            }
        } finally {
            lock.release();
        }
    }

    /** A use that holds the segment's block, with the segment's range; null if it is empty or lies in none. */
    public @Nullable Use find(MemorySegment segment) {
        return !segment.isNative() || segment.byteSize() == 0
                ? null
                : lock.<@Nullable Use>call(() -> {
                    Map.Entry<Long, Pinned> entry = byAddress.floorEntry(segment.address());
                    long start = entry == null ? 0 : segment.address() - entry.getKey();
                    long end = start + segment.byteSize();
                    return entry != null && end <= entry.getValue().segment.byteSize()
                            ? new Use(entry.getValue().allocation, start, end, false, false, false)
                            : null;
                });
    }

    public void closeAll() {
        lock.run(() -> List.copyOf(byAddress.values()).forEach(Pinned::close));
    }
}
