package dev.sugarcube.runtime.memory;

import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.ir.Element;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Gives each block a page of its own. Pages that are kept for reuse come in size classes, four to each doubling. */
final class ExclusivePool implements Pool {
    private final Pages pages;
    private final Storage.Kind kind;
    private final long maxIdleBytes;
    private final Map<Long, Deque<Span>> idle = new HashMap<>();
    private long idleBytes;

    ExclusivePool(Pages pages, Storage.Kind kind, long maxIdleBytes) {
        this.pages = pages;
        this.kind = kind;
        this.maxIdleBytes = maxIdleBytes;
    }

    @Override
    public Span take(Element element, long bytes) {
        long step = Math.max(Long.highestOneBit(bytes) / 4, Block.ALIGNMENT);
        long size = bytes > maxIdleBytes ? bytes : Math.ceilDiv(bytes, step) * step;
        Deque<Span> ready = idle.get(size);
        if (ready == null || ready.isEmpty()) {
            return pages.allocate(kind, element, bytes, size);
        }
        idleBytes -= size;
        return ready.pop();
    }

    @Override
    public void give(Span span) {
        if (span.bytes() > maxIdleBytes) {
            pages.free(span.storage());
            return;
        }
        // Pages of sizes that are no longer asked for must not keep out those that are.
        if (idleBytes + span.bytes() > maxIdleBytes) {
            trim();
        }
        idleBytes += span.bytes();
        idle.computeIfAbsent(span.bytes(), _ -> new ArrayDeque<>()).push(span);
    }

    @Override
    public void trim() {
        idle.values().forEach(spans -> spans.forEach(span -> pages.free(span.storage())));
        idle.clear();
        idleBytes = 0;
    }
}
