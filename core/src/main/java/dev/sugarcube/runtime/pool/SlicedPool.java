package dev.sugarcube.runtime.pool;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Element;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Cuts blocks from shared pages, best fit first. Freed neighbours merge. */
class SlicedPool extends Pool {
    final Set<Page> all = new LinkedHashSet<>();

    /** The size of a new page, unless the request is larger. */
    long pageBytes;

    /** The gaps of the pages that take blocks. */
    private final FreeLists gaps = new FreeLists();

    SlicedPool(Pages pages, Purpose purpose, long pageBytes, long maxIdleBytes) {
        super(pages, purpose, maxIdleBytes);
        this.pageBytes = pageBytes;
    }

    @Override
    Block take(Element element, long bytes) {
        Block block = fit(bytes);
        return block != null ? block : cut(addPage(bytes, pageBytes).head, bytes);
    }

    /** A block from a page that exists already, or null. */
    final @Nullable Block fit(long bytes) {
        Block before = gaps.find(bytes);
        return before == null ? null : cut(before, bytes);
    }

    /** The caller must cut a block from the page. */
    final Page addPage(long needed, long wanted) {
        Page page = pages.allocate(this, Element.BYTE, needed, wanted);
        page.generation = pageBytes;
        all.add(page);
        return page;
    }

    /** A block from the start of the gap after another. */
    final Block cut(Block before, long bytes) {
        Page page = before.page;
        if (page.usedBytes == 0) {
            removeIdle(page);
        }
        Block block = new Block(page, before.end(), bytes);
        unlistGap(before);
        link(block, before.next);
        link(before, block);
        page.usedBytes += bytes;
        listGap(block);
        return block;
    }

    @Override
    final void giveBack(Block block) {
        Page page = block.page;
        Block before = requireNonNull(block.previous);
        unlistGap(before);
        unlistGap(block);
        link(before, block.next);
        // A closed array that is still referred to must not keep a chain of others.
        block.previous = null;
        block.next = null;
        listGap(before);
        page.usedBytes -= block.span().bytes();
        if (page.usedBytes == 0 && page.takesBlocks()) {
            addIdle(page);
        } else if (page.usedBytes == 0) {
            free(page);
        }
    }

    @Override
    final void forget(Page page) {
        unlistGap(page.head);
        all.remove(page);
    }

    /** Makes a change that may open or close a page to new blocks. An empty page that it closes is freed. */
    final void change(Page page, Runnable change) {
        if (!all.contains(page)) {
            return;
        }
        for (Block block = page.head; block != null; block = block.next) {
            unlistGap(block);
        }
        change.run();
        for (Block block = page.head; block != null; block = block.next) {
            listGap(block);
        }
        if (page.usedBytes == 0 && !page.takesBlocks()) {
            free(page);
        }
    }

    private static void link(Block first, @Nullable Block second) {
        first.next = second;
        if (second != null) {
            second.previous = first;
        }
    }

    private void listGap(Block block) {
        if (block.gap() > 0 && block.page.takesBlocks()) {
            gaps.add(block);
            block.isListed = true;
        }
    }

    private void unlistGap(Block block) {
        if (block.isListed) {
            block.isListed = false;
            gaps.remove(block);
        }
    }
}
