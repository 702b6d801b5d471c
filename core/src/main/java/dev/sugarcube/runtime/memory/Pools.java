package dev.sugarcube.runtime.memory;

import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.ir.Element;
import java.util.List;

/** A device's pools, which all its streams share. Calls come under the device's lock. */
public final class Pools {
    private static final long MIB = 1 << 20;
    private static final long MAX_SMALL_BYTES = 64 * 1024;
    private static final long MAX_SHARING_BYTES = 256 * MIB;
    private static final long MAX_IDLE_BYTES = 512 * MIB;

    private final Pages pages;
    private final Pool small;
    private final Pool large;
    private final Pool huge;
    private final Pool uploads;
    private final Pool downloads;
    private final Pool pinned;
    private final Pool internal;
    private final Pool counts;

    public Pools(Backend backend, Limits limits, Key.PoolLayout layout, Log log) {
        pages = new Pages(backend, limits, log);
        huge = new ExclusivePool(pages, Storage.Kind.DEVICE, 0);
        pinned = new ExclusivePool(pages, Storage.Kind.PINNED, 0);
        if (limits.typedStorage()) {
            small = huge;
            large = huge;
            internal = huge;
            counts = huge;
        } else {
            long idle = Math.min(MAX_IDLE_BYTES, limits.maxStorageBytes() / 2);
            boolean shares = layout == Key.PoolLayout.SLICED;
            small = shares ? new SlicedPool(pages, Storage.Kind.DEVICE, 8 * MIB, idle) : exclusive(idle);
            large = shares ? new SlicedPool(pages, Storage.Kind.DEVICE, 32 * MIB, idle) : small;
            internal = exclusive(MIB);
            counts = new SlicedPool(pages, Storage.Kind.DEVICE, MAX_SMALL_BYTES, MIB);
        }
        uploads = staging(Storage.Kind.UPLOAD, limits);
        downloads = staging(Storage.Kind.DOWNLOAD, limits);
    }

    private Pool exclusive(long maxIdleBytes) {
        return new ExclusivePool(pages, Storage.Kind.DEVICE, maxIdleBytes);
    }

    private Pool staging(Storage.Kind kind, Limits limits) {
        return limits.exclusiveStaging()
                ? new ExclusivePool(pages, kind, MAX_IDLE_BYTES / 2)
                : new SlicedPool(pages, kind, MIB, MAX_IDLE_BYTES / 2);
    }

    public Block take(Storage.Kind kind, Element element, long bytes) {
        Pool pool = switch (kind) {
            case DEVICE -> bytes <= MAX_SMALL_BYTES ? small : bytes <= MAX_SHARING_BYTES ? large : huge;
            case UPLOAD -> uploads;
            case DOWNLOAD -> downloads;
            case PINNED -> pinned;
        };
        return new Block(pool.take(element, Block.align(bytes)), pool);
    }

    /** Ints of device memory for the runtime itself, in a storage that no user's array shares. */
    public Block takeInternal(long bytes) {
        return new Block(internal.take(Element.INT, Block.align(bytes)), internal);
    }

    /** Room for the group counts of an indirect launch, in a storage that no kernel's buffer shares. */
    public Block takeCounts() {
        return new Block(counts.take(Element.INT, Block.ALIGNMENT), counts);
    }

    /** The bytes of device memory in pages. */
    public long reserved() {
        return pages.reserved();
    }

    public void trim() {
        List.of(small, large, internal, counts, uploads, downloads).forEach(Pool::trim);
    }

    /** Frees every page, whatever it holds. */
    public void close() {
        pages.freeAll();
    }
}
