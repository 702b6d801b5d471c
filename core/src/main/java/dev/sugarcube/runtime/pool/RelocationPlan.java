package dev.sugarcube.runtime.pool;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceMemoryException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A plan that empties outdated and sparse pages. It holds its new blocks until it is committed or cancelled. */
public final class RelocationPlan {
    /** The bytes of a block that are to lie in another. */
    public record Move(Relocatable occupant, Block from, Block to) {}

    /** A page is sparse if more than this share of it is free. */
    private static final int SPARSE_DIVISOR = 8;

    private static final long PACKED_PAGE_BYTES = 32 * SizeClasses.MIB;

    private final List<Move> moves = new ArrayList<>();
    private final List<Runnable> reopenings = new ArrayList<>();

    RelocationPlan() {}

    public List<Move> moves() {
        return moves;
    }

    /**
     * Adds as many of a pool's pages as there is room to empty, the sparsest first.
     *
     * @param spareBytes the size up to which a pool's only sparse page is left, since new blocks would need another
     */
    void add(SlicedPool pool, long spareBytes) {
        List<Page> victims = pool.all.stream()
                .filter(page -> page.outdated || page.bytes - page.usedBytes > page.bytes / SPARSE_DIVISOR)
                .filter(page -> page.usedBytes > 0 && !page.evacuating)
                .filter(page ->
                        page.blocks().stream().allMatch(block -> block.occupant != null && block.occupant.canMove()))
                .sorted(Comparator.comparingDouble(page -> (double) page.usedBytes / page.bytes))
                .toList();
        if (victims.size() == 1 && !victims.getFirst().outdated && victims.getFirst().bytes <= spareBytes) {
            return;
        }
        for (int count = victims.size(); count > 0; count /= 2) {
            RelocationPlan attempt = new RelocationPlan();
            try {
                attempt.empty(pool, victims.subList(0, count));
                moves.addAll(attempt.moves);
                reopenings.addAll(attempt.reopenings);
                return;
            } catch (RuntimeException | Error e) {
                attempt.cancel();
                pool.trim();
                if (!(e instanceof DeviceMemoryException)) {
                    throw e;
                }
            }
        }
    }

    private void empty(SlicedPool pool, List<Page> victims) {
        for (Page page : victims) {
            pool.change(page, () -> page.evacuating = true);
            reopenings.add(() -> pool.change(page, () -> page.evacuating = false));
        }
        List<Block> largestFirst = victims.stream()
                .flatMap(page -> page.blocks().stream())
                .filter(block -> !requireNonNull(block.occupant).isAwaitingRelease())
                .sorted(Comparator.comparingLong(block -> -block.span().bytes()))
                .toList();
        List<Block> unplaced = new ArrayList<>();
        for (Block block : largestFirst) {
            Block gap = pool.fit(block.span().bytes());
            if (gap == null) {
                unplaced.add(block);
            } else {
                move(block, gap);
            }
        }
        pack(pool, unplaced);
    }

    /** Makes pages that the blocks fill exactly. */
    private void pack(SlicedPool pool, List<Block> blocks) {
        long most = Math.min(Math.max(pool.pageBytes, PACKED_PAGE_BYTES), pool.pages.maxPageBytes);
        for (int start = 0, end; start < blocks.size(); start = end) {
            long bytes = blocks.get(start).span().bytes();
            for (end = start + 1;
                    end < blocks.size() && bytes + blocks.get(end).span().bytes() <= most;
                    end++) {
                bytes += blocks.get(end).span().bytes();
            }
            Block last = pool.addPage(bytes, bytes).head;
            for (Block block : blocks.subList(start, end)) {
                last = pool.cut(last, block.span().bytes());
                move(block, last);
            }
        }
    }

    private void move(Block from, Block to) {
        moves.add(new Move(requireNonNull(from.occupant), from, to));
    }

    /** Hands each occupant its new block, once the bytes are known to be there. */
    public void commit() {
        for (Move move : moves) {
            move.to().assignTo(move.occupant());
            move.to().page.pool.pages.count(move.to(), move.from().arrayBytes);
            move.occupant().moveTo(move.to());
            move.from().release();
        }
        reopenings.forEach(Runnable::run);
    }

    /** Leaves every occupant where it is. */
    public void cancel() {
        moves.forEach(move -> move.to().release());
        reopenings.forEach(Runnable::run);
    }
}
