package dev.sugarcube.runtime.pool;

import static dev.sugarcube.runtime.pool.SizeClasses.MIB;

import dev.sugarcube.compiler.ir.Element;
import java.util.List;

/** Shared pages whose size grows with the largest request. Growth outdates the smaller pages. */
final class AdaptiveArena extends SlicedPool {
    private static final long FIRST_PAGE_BYTES = 2 * MIB;
    private static final int MAX_PAGE_SIZES = 64;

    private final Pool overflow;

    /** A request that would need one page size too many goes to the other pool. */
    AdaptiveArena(Pages pages, long maxIdleBytes, Pool overflow) {
        super(pages, Purpose.ARRAYS, FIRST_PAGE_BYTES, maxIdleBytes);
        this.overflow = overflow;
    }

    @Override
    Block take(Element element, long bytes) {
        if (bytes <= pageBytes) {
            return super.take(element, bytes);
        }
        Block block = fit(bytes);
        if (block != null) {
            return block;
        }
        if (lacksPageSizeFor(bytes)) {
            return overflow.take(element, bytes);
        }
        long grown = Math.ceilDiv(bytes + MIB, MIB) * MIB;
        Page page = addPage(bytes, grown);
        pageBytes = grown;
        page.generation = grown;
        for (Page other : List.copyOf(all)) {
            if (other != page && !other.outdated && other.bytes < grown) {
                change(other, () -> other.outdated = true);
            }
        }
        return cut(page.head, bytes);
    }

    boolean lacksPageSizeFor(long bytes) {
        return bytes > pageBytes
                && all.stream().mapToLong(page -> page.generation).distinct().count() >= MAX_PAGE_SIZES;
    }

    /** Starts again from small pages, and lets outdated ones take blocks. */
    void forgetGrowth() {
        pageBytes = FIRST_PAGE_BYTES;
        for (Page page : List.copyOf(all)) {
            page.generation = pageBytes;
            if (page.outdated) {
                change(page, () -> page.outdated = false);
            }
        }
    }
}
