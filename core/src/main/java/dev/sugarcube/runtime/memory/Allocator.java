package dev.sugarcube.runtime.memory;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.pool.Block;
import dev.sugarcube.runtime.pool.Pools;
import dev.sugarcube.runtime.pool.ResourceCleaner;
import dev.sugarcube.runtime.pool.Usage;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Takes memory from the pools, and when there is none, frees what it can and tries again. */
public final class Allocator {
    /** A loop that allocates, launches and closes waits rather than hold more than this for its queued work. */
    private static final long MAX_AWAITED_BYTES = 1L << 29;

    private final DeviceLock lock;
    private final Scheduler scheduler;
    private final Relocator relocator;
    private final Pools pools;
    private final Backend backend;
    private final long maxBytes;

    /** What is tried when memory runs out, the cheapest first. */
    private final List<Runnable> remedies;

    public Allocator(
            DeviceLock lock,
            Scheduler scheduler,
            Relocator relocator,
            Pools pools,
            Backend backend,
            Limits limits,
            ResourceCleaner cleaner) {
        this.lock = lock;
        this.scheduler = scheduler;
        this.relocator = relocator;
        this.pools = pools;
        this.backend = backend;
        this.maxBytes = Math.min(limits.maxStorageBytes(), limits.memoryBytes());
        this.remedies = List.of(() -> {}, cleaner::collect, this::compact, () -> {
            lock.run(pools::forgetGrowth);
            compact();
        });
    }

    public Allocation allocate(Element element, long length, boolean zeroed, boolean isPersistent) {
        long bytes = length * element.bytes();
        requireWithinLimit(bytes);
        // The lock costs more than the questions, so the usual case takes it once for both.
        if (lock.call(() -> awaitsMuch() || lacksPageSize(bytes, isPersistent))) {
            Headroom.requireStack();
            if (lock.call(this::awaitsMuch)) {
                scheduler.queue().awaitAll();
            }
            if (lock.call(() -> lacksPageSize(bytes, isPersistent))) {
                relocate(false);
            }
        }
        return take(
                bytes, outOfMemory -> in(pools.takeArray(element, bytes, isPersistent, outOfMemory), bytes, zeroed));
    }

    private boolean awaitsMuch() {
        return scheduler.lifetimes().awaitedBytes() > MAX_AWAITED_BYTES;
    }

    private boolean lacksPageSize(long bytes, boolean isPersistent) {
        return !isPersistent && pools.lacksPageSizeFor(bytes);
    }

    private Allocation in(Block block, long bytes, boolean zeroed) {
        return scheduler.transactions().made(Allocation.in(block, bytes, zeroed));
    }

    /** Staging or pinned memory. */
    public Block takeHost(Storage.Kind kind, long bytes) {
        requireWithinLimit(bytes);
        return take(bytes, _ -> pools.takeHost(kind, bytes));
    }

    public Allocation allocateCounts() {
        int bytes = 3 * Integer.BYTES;
        return take(bytes, _ -> in(pools.takeCounts(), bytes, false));
    }

    private void requireWithinLimit(long bytes) {
        if (bytes > maxBytes()) {
            throw new DeviceMemoryException("Cannot allocate " + bytes + " bytes, with " + usage()
                    + ": the device's limit for one array is " + maxBytes + " bytes.\nFix: split the data into several"
                    + " arrays, or use a device with a larger info().maxArrayBytes().");
        }
    }

    /** Runs an action that takes device memory under the lock, and again after each remedy while there is none. */
    public <T> T makingRoom(String purpose, Supplier<T> action) {
        return take(() -> "memory for " + purpose, _ -> action.get());
    }

    private <T> T take(long bytes, Function<Boolean, T> fromPool) {
        Supplier<String> wanted = () -> bytes + " bytes";
        scheduler.transactions().commitToFree(MAX_AWAITED_BYTES);
        try {
            return take(wanted, fromPool);
        } catch (DeviceMemoryException e) {
            // This comes last, since no other candidate can follow one whose work has been queued.
            if (!scheduler.transactions().commitToFree(bytes)) {
                throw e;
            }
            return take(wanted, fromPool);
        }
    }

    /** The function is told whether an earlier try has failed. */
    private <T> T take(Supplier<String> wanted, Function<Boolean, T> fromPool) {
        List<SugarcubeException> failedRemedies = new ArrayList<>();
        for (int tried = 0; ; tried++) {
            boolean outOfMemory = tried > 0;
            try {
                return lock.call(() -> {
                    lock.requireOpen();
                    return fromPool.apply(outOfMemory);
                });
            } catch (DeviceLostException e) {
                throw scheduler.queue().lose(e);
            } catch (DeviceMemoryException e) {
                if (tried == remedies.size()) {
                    DeviceMemoryException refusal = refusal(wanted.get(), String.valueOf(e.getMessage()));
                    failedRemedies.forEach(refusal::addSuppressed);
                    throw refusal;
                }
            }
            try {
                remedies.get(tried).run();
            } catch (SugarcubeException e) {
                failedRemedies.add(e);
            }
            drainAndTrim();
        }
    }

    private DeviceMemoryException refusal(String wanted, String reason) {
        return new DeviceMemoryException("Cannot allocate " + wanted + ", with " + usage() + ": " + reason
                + ".\nFix: close the arrays that are no longer needed, or work on the data in parts.");
    }

    /** With little room, each relocation makes room for the next. */
    private void compact() {
        long before = Long.MAX_VALUE;
        for (long now = usage().reservedBytes(); now < before && relocate(true); now = usage().reservedBytes()) {
            before = now;
        }
    }

    /** Returns whether anything has moved. */
    public boolean relocate(boolean outOfMemory) {
        return relocator.relocate(outOfMemory);
    }

    /** Gives the driver back all memory that can be had without taking an array away. */
    public void cleanup() {
        drainAndTrim();
        try {
            relocate(false);
        } finally {
            lock.run(pools::forgetGrowth);
            drainAndTrim();
        }
    }

    private void drainAndTrim() {
        scheduler.queue().awaitAll();
        lock.run(() -> {
            lock.requireOpen();
            scheduler.queue().trim();
            pools.trim();
            backend.trim();
        });
    }

    /** See {@link Pools#freeBytes}. */
    public long freeBytes() {
        return lock.call(pools::freeBytes);
    }

    public Usage usage() {
        return lock.call(pools::usage);
    }

    /** The size of the largest allocation. */
    public long maxBytes() {
        return maxBytes - maxBytes % Block.ALIGNMENT;
    }
}
