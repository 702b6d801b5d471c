package dev.sugarcube.runtime.memory;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.ir.Element;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The native allocations of a device, which together stay within its memory. */
final class Pages {
    private record Page(Storage.Kind kind, long bytes) {}

    private final Backend backend;
    private final long capacity;
    private final long maxPageBytes;
    private final Log log;
    private final Map<Storage, Page> live = new HashMap<>();
    private long reserved;

    Pages(Backend backend, Limits limits, Log log) {
        this.backend = backend;
        this.capacity = limits.memoryBytes();
        this.maxPageBytes = limits.maxStorageBytes() / Block.ALIGNMENT * Block.ALIGNMENT;
        this.log = log;
    }

    /** A whole page of the wanted size, or where the device has no room for that, of only what is needed. */
    Span allocate(Storage.Kind kind, Element element, long needed, long wanted) {
        long roomy = Math.min(wanted, maxPageBytes);
        if (roomy > needed) {
            try {
                return allocate(kind, element, roomy);
            } catch (DeviceMemoryException _) {
                // The smaller request tells whether there is really no room.
            }
        }
        return allocate(kind, element, needed);
    }

    private Span allocate(Storage.Kind kind, Element element, long bytes) {
        long counted = kind == Storage.Kind.DEVICE ? bytes : 0;
        // Some drivers promise more than there is, and the system then kills the process.
        if (counted > capacity - reserved) {
            throw new DeviceMemoryException("the device has " + capacity + " bytes in all");
        }
        Storage storage = backend.allocate(kind, element, bytes);
        live.put(storage, new Page(kind, bytes));
        reserved += counted;
        log.write(Log.Topic.MEMORY, Log.Level.BASIC, () -> "reserved a " + kind + " page of " + bytes + " bytes");
        return new Span(storage, 0, bytes);
    }

    void free(Storage storage) {
        Page page = live.remove(storage);
        // Closing the device frees pages whose blocks are given back later.
        if (page != null) {
            reserved -= page.kind() == Storage.Kind.DEVICE ? page.bytes() : 0;
            storage.close();
            log.write(
                    Log.Topic.MEMORY,
                    Log.Level.BASIC,
                    () -> "freed a " + page.kind() + " page of " + page.bytes() + " bytes");
        }
    }

    long reserved() {
        return reserved;
    }

    void freeAll() {
        List.copyOf(live.keySet()).forEach(this::free);
    }
}
