package dev.sugarcube.runtime.pool;

import static dev.sugarcube.runtime.pool.SizeClasses.MIB;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.pool.Pool.Purpose;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A device's pools, which all its streams share. Calls come under the device's lock. */
public final class Pools {
    private static final long MAX_SMALL_BYTES = 64 * 1024;
    private static final long SMALL_PAGE_BYTES = 8 * MIB;
    private static final long MAX_IDLE_STAGING_BYTES = 256 * MIB;

    private final Pages pages;
    private final Pool small;
    private final Pool large;
    private final Pool huge;
    private final Pool persistent;
    private final Pool uploads;
    private final Pool downloads;
    private final Pool pinned;
    private final Pool faultLogs;
    private final Pool counts;
    private final List<Pool> ageing;

    public Pools(Backend backend, Limits limits, Config config, Log log, HostEvents events) {
        Capacity capacity = Capacity.of(limits, config);
        pages = new Pages(backend, limits, capacity, log, events);
        pinned = exact(Purpose.PINNED, 0);
        if (limits.typedStorage()) {
            huge = exact(Purpose.ARRAYS, 0);
            small = huge;
            large = huge;
            persistent = huge;
            counts = exact(Purpose.LAUNCHES, 0);
            faultLogs = exact(Purpose.LAUNCHES, 0);
        } else {
            long idle = capacity.bytes() == Long.MAX_VALUE ? 1024 * MIB : Math.max(512 * MIB, capacity.bytes() / 8);
            boolean shares = config.get(Key.POOL_LAYOUT) == Key.PoolLayout.SLICED;
            huge = exact(Purpose.ARRAYS, idle);
            small = shares
                    ? new SlicedPool(pages, Purpose.ARRAYS, SMALL_PAGE_BYTES, idle)
                    : new ExclusivePool(pages, Purpose.ARRAYS, SizeClasses::coarse, idle);
            large = shares ? new AdaptiveArena(pages, idle, huge) : small;
            persistent = exact(Purpose.ARRAYS, Long.MAX_VALUE);
            counts = new SlicedPool(pages, Purpose.LAUNCHES, MAX_SMALL_BYTES, MIB);
            faultLogs = new ExclusivePool(pages, Purpose.LAUNCHES, SizeClasses::fine, MIB);
        }
        uploads = staging(Purpose.UPLOADS, limits);
        downloads = staging(Purpose.DOWNLOADS, limits);
        ageing = List.of(small, large, huge, counts, faultLogs, uploads, downloads);
    }

    private Pool exact(Purpose purpose, long maxIdleBytes) {
        return new ExclusivePool(pages, purpose, SizeClasses::exact, maxIdleBytes);
    }

    private Pool staging(Purpose purpose, Limits limits) {
        return limits.exclusiveStaging()
                ? new ExclusivePool(pages, purpose, SizeClasses::fine, MAX_IDLE_STAGING_BYTES)
                : new SlicedPool(pages, purpose, MIB, MAX_IDLE_STAGING_BYTES);
    }

    /**
     * Device memory that the usage report counts as an array.
     *
     * @param outOfMemory whether memory has run out, so that a page for arrays of other sizes will do
     */
    public Block takeArray(Element element, long bytes, boolean isPersistent, boolean outOfMemory) {
        pages.allocations++;
        Block block;
        try {
            block = (isPersistent ? persistent : poolFor(bytes)).take(element, Block.align(bytes));
        } catch (DeviceMemoryException e) {
            block = outOfMemory && !isPersistent ? anyGap(Block.align(bytes)) : null;
            if (block == null) {
                throw e;
            }
        }
        pages.count(block, bytes);
        return block;
    }

    private @Nullable Block anyGap(long bytes) {
        for (Pool pool : List.of(small, large)) {
            Block block = pool instanceof SlicedPool sliced ? sliced.fit(bytes) : null;
            if (block != null) {
                return block;
            }
        }
        return null;
    }

    private Pool poolFor(long bytes) {
        return bytes <= MAX_SMALL_BYTES ? small : bytes <= SizeClasses.LARGEST ? large : huge;
    }

    /** Staging or pinned memory. */
    public Block takeHost(Storage.Kind kind, long bytes) {
        Pool pool = switch (kind) {
            case UPLOAD -> uploads;
            case DOWNLOAD -> downloads;
            case PINNED -> pinned;
            case DEVICE -> throw new IllegalArgumentException("Device memory is not the host's");
        };
        return pool.take(Element.BYTE, Block.align(bytes));
    }

    /** Ints of device memory in a storage that no array shares. */
    public Block takeFaultLog(long bytes) {
        return faultLogs.take(Element.INT, Block.align(bytes));
    }

    /** Room for the group counts of an indirect launch, in a storage that no kernel's buffer shares. */
    public Block takeCounts() {
        return counts.take(Element.INT, Block.ALIGNMENT);
    }

    /** How much memory no array takes, as far as the device's size and the settings tell. */
    public long freeBytes() {
        return pages.capacity.bytes() - pages.usage().usedBytes();
    }

    public Usage usage() {
        return pages.usage();
    }

    /** Whether the arena would have to grow for an array, and has too many page sizes to do so. */
    public boolean lacksPageSizeFor(long bytes) {
        return poolFor(bytes) instanceof AdaptiveArena arena && arena.lacksPageSizeFor(bytes);
    }

    /**
     * Plans a relocation. It has moves unless nothing can or needs to move.
     *
     * @param outOfMemory whether memory has run out, so that any gain is worth a copy
     */
    public RelocationPlan planRelocation(boolean outOfMemory) {
        RelocationPlan plan = new RelocationPlan();
        try {
            for (Pool pool : List.of(large, small)) {
                if (pool instanceof SlicedPool sliced) {
                    plan.add(sliced, outOfMemory ? 0 : SMALL_PAGE_BYTES);
                }
            }
            return plan;
        } catch (RuntimeException | Error e) {
            plan.cancel();
            throw e;
        }
    }

    public void forgetGrowth() {
        if (large instanceof AdaptiveArena arena) {
            arena.forgetGrowth();
        }
    }

    /** Frees the pages that have been empty for long. */
    public void freeLongIdle() {
        ageing.forEach(Pool::freeLongIdle);
    }

    /** Frees all empty pages. */
    public void trim() {
        ageing.forEach(Pool::trim);
        persistent.trim();
    }

    /** Frees every page, whatever it holds. */
    public void close() {
        pages.freeAll();
    }
}
