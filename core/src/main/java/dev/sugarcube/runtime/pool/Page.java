package dev.sugarcube.runtime.pool;

import dev.sugarcube.driver.Storage;
import java.util.ArrayList;
import java.util.List;

/** One native allocation of a pool. */
final class Page {
    final Pool pool;
    final Storage storage;
    final long bytes;

    /** Stands before the blocks of a shared page and takes no room, so that every gap follows a block. */
    final Block head;

    long usedBytes;

    /** The device's count of allocations when the page last became empty. */
    long idleSince;

    /** The page size that the arena had grown to when it made this page. */
    long generation;

    boolean outdated;
    boolean evacuating;

    Page(Pool pool, Storage storage, long bytes) {
        this.pool = pool;
        this.storage = storage;
        this.bytes = bytes;
        this.head = new Block(this, 0, 0);
    }

    boolean takesBlocks() {
        return !outdated && !evacuating;
    }

    List<Block> blocks() {
        List<Block> blocks = new ArrayList<>();
        for (Block block = head.next; block != null; block = block.next) {
            blocks.add(block);
        }
        return blocks;
    }
}
