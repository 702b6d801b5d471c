package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.Atomics;
import dev.sugarcube.Comptime;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Reduction;
import dev.sugarcube.Subgroup;
import dev.sugarcube.kernels.common.Scratch;
import org.jspecify.annotations.Nullable;

/**
 * Tells a group which tiles of the scores have anything visible. Under a mask, two launches find that out: one asks the mask
 * for every element, and one lists the tiles. Sequences and heads that the mask does not tell apart share their lists.
 *
 * @param lists for each sequence, head and tile of its own a row: a count, whether any tile is whole, and then the entries
 */
public record TileMap(
        Tiles tiles,
        int batches,
        int heads,
        int ownTiles,
        int otherTiles,
        @Nullable IntArray lists) {
    /**
     * The sides of the tiles.
     *
     * @param isByKeys whether a group owns a tile of keys and walks through the queries, and not the reverse
     * @param leavesRest whether a walk ends with the last tile of keys that is whole for all queries
     */
    public record Tiles(
            int queries,
            @Comptime int keys,
            @Comptime boolean isByKeys,
            @Comptime boolean leavesRest) {
        public static Tiles byQueries(int queries, int keys) {
            return new Tiles(queries, keys, false, false);
        }

        public static Tiles byKeys(int queries, int keys) {
            return new Tiles(queries, keys, true, false);
        }

        /** The tiles that the ranges of the queries leave to an own tile. */
        public Walk inRange(Sight sight, int own) {
            boolean hasMask = sight.heads().rules().hasMask();
            if (isByKeys) {
                int count = Math.min(keys, sight.keyCount() - own * keys);
                int end = count > 0 ? sight.endOfQueries(own * keys + count - 1) : 0;
                return Walk.over(sight.firstQuery(own * keys), end, queries, hasMask);
            }
            int top = own * queries;
            int last = top + Math.min(queries, sight.heads().queries().rows() - top) - 1;
            int end = leavesRest ? Math.max(sight.end(0), 0) / keys * keys : sight.end(last);
            return Walk.over(sight.first(top), end, keys, hasMask);
        }
    }

    private static final int HEADER = 2;
    private static final int SOME_VISIBLE = 1;
    private static final int SOME_HIDDEN = 2;
    private static final int GROUP_SIZE = 128;

    /** Longer lists would take more memory than the operands of most calls. */
    private static final int MAX_ENTRIES = 1 << 27;

    private static final int MAX_GROUPS = 1 << 16;

    public static TileMap of(Launcher on, Scratch scratch, Heads all, Tiles tiles) {
        int down = Math.ceilDiv(all.queries().rows(), tiles.queries);
        int across = Math.ceilDiv(all.capacity(), tiles.keys);
        int own = tiles.isByKeys ? across : down;
        int others = tiles.isByKeys ? down : across;
        int batches = all.reliance().onBatch() || all.cache().lengths() instanceof Cache.OfEach ? all.batches() : 1;
        int heads = !all.reliance().onHead() ? 1 : tiles.isByKeys ? all.keyHeads() : all.heads();
        long length = (long) batches * heads * own * (HEADER + others);
        if (!all.rules().hasMask() || length > MAX_ENTRIES) {
            return new TileMap(tiles, 1, 1, own, others, null);
        }
        IntArray lists = scratch.ints(length);
        IntArray states = scratch.ints((long) batches * heads * own * others);
        TileMap map = new TileMap(tiles, batches, heads, own, others, lists);
        on.launch(Grid.of(Math.min(states.length(), MAX_GROUPS), GROUP_SIZE), item -> {
            for (int cell = item.groupIndex(); cell < states.length(); cell += item.groupCount()) {
                map.classify(item, all, cell, states);
            }
        });
        on.launch(
                Grid.of(batches * heads * own, on.device().info().subgroupSize()),
                item -> map.list(item.subgroup(), item.groupIndex(), states, lists));
        return map;
    }

    private void classify(Item item, Heads all, int cell, IntArray states) {
        int row = cell / otherTiles;
        int other = cell % otherTiles;
        int own = row % ownTiles;
        Sight sight = all.sight(Sight.clamp(row / ownTiles / heads, batches), row / ownTiles % heads * together(all));
        Walk range = tiles.inRange(sight, own);
        int top = (tiles.isByKeys ? other : own) * tiles.queries;
        int firstKey = (tiles.isByKeys ? own : other) * tiles.keys;
        boolean isInRange = other >= range.first() && other - range.first() < range.steps();
        int rows = isInRange ? Math.min(tiles.queries, all.queries().rows() - top) : 0;
        int state = 0;
        for (int member = 0; member < together(all); member++) {
            Sight ofMember = sight.ofHead(sight.head() + member);
            for (int place = item.localIndex(); place < rows * tiles.keys; place += GROUP_SIZE) {
                boolean isVisible = ofMember.sees(top + place / tiles.keys, firstKey, place % tiles.keys);
                state |= isVisible ? SOME_VISIBLE : SOME_HIDDEN;
            }
        }
        int[] found = item.sharedInts(1);
        int ofSubgroup = item.subgroup().reduce(Reduction.OR, state);
        if (item.subgroup().lane() == 0) {
            Atomics.or(found, 0, ofSubgroup);
        }
        item.barrier();
        if (item.localIndex() == 0) {
            states.set(cell, found[0]);
        }
    }

    /** How many heads with masks of their own have one list, since they share a tile of keys. */
    private int together(Heads all) {
        return tiles.isByKeys && all.reliance().onHead() ? all.sharing() : 1;
    }

    private void list(Subgroup subgroup, int row, IntArray states, IntArray entries) {
        int start = row * (HEADER + otherTiles);
        int count = 0;
        boolean hasWhole = false;
        for (int done = 0; done < otherTiles; done += subgroup.size()) {
            int tile = done + subgroup.lane();
            int state = tile < otherTiles ? states.get(row * otherTiles + tile) : 0;
            boolean isWanted = (state & SOME_VISIBLE) != 0;
            int wanted = subgroup.ballot(isWanted);
            if (isWanted) {
                int earlier = count + Integer.bitCount(wanted & ((1 << subgroup.lane()) - 1));
                entries.set(
                        start + HEADER + Sight.clamp(earlier, otherTiles), Walk.entryOf(tile, state != SOME_VISIBLE));
            }
            count += Integer.bitCount(wanted);
            hasWhole |= subgroup.any(state == SOME_VISIBLE);
        }
        if (subgroup.lane() == 0) {
            entries.set(start, count);
            entries.set(start + 1, hasWhole ? 1 : 0);
        }
    }

    public Walk walk(Sight sight, int own) {
        if (lists == null) {
            return tiles.inRange(sight, own);
        }
        int matrix = Sight.clamp(sight.batch(), batches) * heads
                + Sight.clamp(sight.head() / together(sight.heads()), heads);
        int start = (matrix * ownTiles + Sight.clamp(own, ownTiles)) * (HEADER + otherTiles);
        // After a fault the lists may hold anything.
        int steps = Sight.clamp(lists.get(start), otherTiles + 1);
        return new Walk(lists, start + HEADER, steps, false, lists.get(start + 1) != 0);
    }
}
