package dev.sugarcube.runtime.pool;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.Storage;
import java.util.LinkedHashSet;

/** Recycles storage of one kind, and keeps some empty pages for reuse. Calls come under the device's lock. */
abstract class Pool {
    enum Purpose {
        ARRAYS(Storage.Kind.DEVICE, true),
        /** Fault logs and indirect counts lie outside the report and the cap, so that a full device can launch. */
        LAUNCHES(Storage.Kind.DEVICE, false),
        UPLOADS(Storage.Kind.UPLOAD, false),
        DOWNLOADS(Storage.Kind.DOWNLOAD, false),
        PINNED(Storage.Kind.PINNED, false);

        final Storage.Kind kind;
        final boolean isCounted;

        Purpose(Storage.Kind kind, boolean isCounted) {
            this.kind = kind;
            this.isCounted = isCounted;
        }
    }

    private static final long MAX_IDLE_ALLOCATIONS = 5000;

    final Pages pages;
    final Purpose purpose;
    private final long maxIdleBytes;

    /** The one that has been empty longest comes first. */
    private final LinkedHashSet<Page> idle = new LinkedHashSet<>();

    private long idleBytes;

    Pool(Pages pages, Purpose purpose, long maxIdleBytes) {
        this.pages = pages;
        this.purpose = purpose;
        this.maxIdleBytes = maxIdleBytes;
    }

    /** At least the given number of bytes, which is a multiple of {@link Block#ALIGNMENT}. */
    abstract Block take(Element element, long bytes);

    abstract void giveBack(Block block);

    /** Drops all that refers to an empty page, which is about to be freed. */
    abstract void forget(Page page);

    final void addIdle(Page page) {
        if (page.bytes > maxIdleBytes) {
            free(page);
            return;
        }
        page.idleSince = pages.allocations;
        idle.add(page);
        idleBytes += page.bytes;
        while (idleBytes > maxIdleBytes) {
            free(idle.getFirst());
        }
    }

    final void removeIdle(Page page) {
        idleBytes -= idle.remove(page) ? page.bytes : 0;
    }

    final void free(Page page) {
        removeIdle(page);
        forget(page);
        pages.free(page);
    }

    /** Frees the pages that have been empty for long. */
    final void freeLongIdle() {
        while (!idle.isEmpty() && pages.allocations - idle.getFirst().idleSince > MAX_IDLE_ALLOCATIONS) {
            free(idle.getFirst());
        }
    }

    /** Frees every page that holds nothing. */
    final void trim() {
        while (!idle.isEmpty()) {
            free(idle.getFirst());
        }
    }
}
