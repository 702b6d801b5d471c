package dev.sugarcube.runtime;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.ir.Element;
import dev.sugarcube.runtime.memory.Block;
import dev.sugarcube.runtime.memory.Pools;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Gate;
import dev.sugarcube.runtime.stream.Scheduler;
import java.util.function.Supplier;

/** Takes memory from the pools, and when there is none, frees what it can and tries again. */
public final class Allocator {
    /** A loop that allocates, launches and closes waits rather than hold more than this for its queued work. */
    private static final long MAX_CLOSED_BUT_PINNED_BYTES = 1L << 29;

    private final Gate gate;
    private final Scheduler scheduler;
    private final Pools pools;
    private final Limits limits;
    private final Owners owners;

    Allocator(Gate gate, Scheduler scheduler, Pools pools, Limits limits, Owners owners) {
        this.gate = gate;
        this.scheduler = scheduler;
        this.pools = pools;
        this.limits = limits;
        this.owners = owners;
    }

    public Allocation allocate(Element element, long length, boolean zeroed) {
        long bytes = length * element.bytes();
        if (scheduler.closedButPinnedBytes() > MAX_CLOSED_BUT_PINNED_BYTES) {
            scheduler.awaitAll();
        }
        return new Allocation(take(Storage.Kind.DEVICE, element, bytes), bytes, zeroed);
    }

    public Block take(Storage.Kind kind, Element element, long bytes) {
        long most = Math.min(limits.maxStorageBytes(), limits.memoryBytes());
        if (bytes > most - most % Block.ALIGNMENT) {
            throw new DeviceMemoryException("Cannot allocate " + bytes + " bytes: the device's limit for one array is "
                    + most + " bytes.\nFix: split the data into several arrays, or use a device with a larger"
                    + " info().maxArrayBytes().");
        }
        return take(bytes, () -> pools.take(kind, element, bytes));
    }

    Allocation allocateCounts() {
        int bytes = 3 * Integer.BYTES;
        return new Allocation(take(bytes, pools::takeCounts), bytes, false);
    }

    private Block take(long bytes, Supplier<Block> fromPool) {
        for (int attempt = 0; ; attempt++) {
            try {
                return gate.call(() -> {
                    gate.requireOpen();
                    return fromPool.get();
                });
            } catch (DeviceLostException e) {
                throw scheduler.lose(e);
            } catch (DeviceMemoryException e) {
                if (attempt == 2) {
                    throw refusal(bytes, String.valueOf(e.getMessage()));
                }
                makeRoom(attempt > 0);
            }
        }
    }

    public void release(Block block) {
        gate.run(block::release);
    }

    private void makeRoom(boolean collectsForgotten) {
        if (collectsForgotten) {
            owners.collect();
        }
        scheduler.awaitAll();
        gate.run(pools::trim);
    }

    private DeviceMemoryException refusal(long bytes, String reason) {
        return new DeviceMemoryException("Cannot allocate " + bytes + " bytes, with " + gate.call(pools::reserved)
                + " reserved: " + reason + ".\nFix: close the arrays that are no longer needed, or work on the data"
                + " in parts.");
    }
}
