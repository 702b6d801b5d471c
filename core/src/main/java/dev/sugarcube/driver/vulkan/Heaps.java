package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.VK10.VK_MAX_MEMORY_HEAPS;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.driver.Storage;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntToLongFunction;

/** Counts what an open device has allocated, and goes on to the next heap when one is full. */
final class Heaps {
    /** A {@code VkDeviceMemory}. */
    record Memory(long handle, int heap, long bytes) {}

    private final MemoryTypes types;
    private final long maxAllocations;
    private final long[] usedBytes = new long[VK_MAX_MEMORY_HEAPS];
    private long allocations;

    Heaps(MemoryTypes types, long maxAllocations) {
        this.types = types;
        this.maxAllocations = maxAllocations;
    }

    /** The function takes the index of a memory type, and returns a handle or throws. */
    Memory allocate(Storage.Kind kind, int allowedTypes, long bytes, IntToLongFunction allocate) {
        // Windows's drivers allow 4,096, and need not check that.
        if (allocations == maxAllocations) {
            throw new DeviceMemoryException("Vulkan's driver allows only " + maxAllocations + " allocations");
        }
        // Some drivers let a full heap overflow by paging, which is slower than any other heap.
        List<MemoryTypes.Type> candidates = types.choose(kind, allowedTypes).stream()
                .filter(type -> bytes <= type.heapBytes())
                .sorted(Comparator.comparing(type -> usedBytes[type.heap()] + bytes > type.heapBytes()))
                .toList();
        DeviceMemoryException refusal = null;
        for (MemoryTypes.Type type : candidates) {
            try {
                Memory memory = new Memory(allocate.applyAsLong(type.index()), type.heap(), bytes);
                usedBytes[type.heap()] += bytes;
                allocations++;
                return memory;
            } catch (DeviceMemoryException e) {
                refusal = e;
            }
        }
        throw refusal != null ? refusal : new DeviceMemoryException("Vulkan has no heap that large for " + kind);
    }

    void freed(Memory memory) {
        usedBytes[memory.heap()] -= memory.bytes();
        allocations--;
    }
}
