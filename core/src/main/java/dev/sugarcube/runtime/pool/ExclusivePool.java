package dev.sugarcube.runtime.pool;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Element;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/** Gives each block a page of its own, and reuses the page for a later block of the same size class. */
final class ExclusivePool extends Pool {
    private final LongUnaryOperator sizeClass;
    private final Map<Long, Deque<Page>> idleBySize = new HashMap<>();

    ExclusivePool(Pages pages, Purpose purpose, LongUnaryOperator sizeClass, long maxIdleBytes) {
        super(pages, purpose, maxIdleBytes);
        this.sizeClass = sizeClass;
    }

    @Override
    Block take(Element element, long bytes) {
        long size = Math.min(sizeClass.applyAsLong(bytes), pages.maxPageBytes);
        Deque<Page> ready = idleBySize.get(size);
        Page page;
        if (ready == null) {
            page = pages.allocate(this, element, bytes, size);
        } else {
            page = ready.getLast();
            removeIdle(page);
            forget(page);
        }
        return new Block(page, 0, page.bytes);
    }

    @Override
    void giveBack(Block block) {
        idleBySize.computeIfAbsent(block.page.bytes, _ -> new ArrayDeque<>()).add(block.page);
        addIdle(block.page);
    }

    @Override
    void forget(Page page) {
        Deque<Page> ready = requireNonNull(idleBySize.get(page.bytes));
        // A page is reused from the end or freed from the start.
        if (ready.getLast() == page) {
            ready.removeLast();
        } else {
            ready.remove(page);
        }
        if (ready.isEmpty()) {
            idleBySize.remove(page.bytes);
        }
    }
}
