package dev.sugarcube.kernels.attention;

import dev.sugarcube.Comptime;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.common.Divisor;
import java.util.function.Consumer;

/**
 * Shares out the heads' tiles of queries among persistent groups, such that those finish together. Later causal queries see more
 * keys. So a group takes a tile along with its mirror image, which is as far from the end of all tiles as it is from their start.
 * The tiles of the last heads come singly, the longest first, in rounds that go back and forth over the groups.
 *
 * @param width how many neighbours along x take consecutive tiles. Where all see the same keys, two can share their copies.
 * @param groups along the other axis
 * @param tiles of each head, where neighbours' count as one
 * @param paired how many tiles come with their mirror images
 * @param lastHeads how many heads the others belong to
 */
record Rounds(
        @Comptime boolean isCausal,
        @Comptime int width,
        int groups,
        Divisor tiles,
        int count,
        int paired,
        Divisor lastHeads) {
    /** So many rounds of single tiles even out the groups. */
    private static final int LAST_ROUNDS = 3;

    static Rounds of(boolean isCausal, int heads, int allTiles, int units) {
        int width = !isCausal && allTiles % 2 == 0 && units > 1 ? 2 : 1;
        int tiles = allTiles / width;
        int groups = units / width;
        int last = Math.min(heads, Math.ceilDiv(LAST_ROUNDS * groups, tiles));
        return new Rounds(
                isCausal, width, groups, Divisor.of(tiles), heads * tiles, (heads - last) * tiles, Divisor.of(last));
    }

    Grid grid(int groupSize) {
        return width == 1 ? Grid.of(groups, groupSize) : Grid.of(width, groups, groupSize, 1);
    }

    void forEach(Item item, Consumer<Heads.Turn> action) {
        if (width == 1) {
            forEach(item.groupIndex(), action);
        } else {
            forEach(
                    item.groupY(),
                    run -> action.accept(new Heads.Turn(run.head(), run.tile() * width + item.groupX())));
        }
    }

    void forEach(int group, Consumer<Heads.Turn> action) {
        if (!isCausal) {
            for (int tile = group; tile < count; tile += groups) {
                action.accept(at(tile));
            }
            return;
        }
        int pairs = (paired + 1) >> 1;
        // Single tiles fill up the last round of pairs.
        int filled = Math.ceilDiv(pairs, groups) * groups;
        int first = 0;
        boolean mirrors = false;
        boolean isBack = false;
        while (true) {
            int job = first + (isBack ? groups - 1 - group : group);
            if (job - pairs >= count - paired) {
                return;
            }
            action.accept(at(job >= pairs ? singleAt(job - pairs) : mirrors ? paired - 1 - job : job));
            mirrors = !mirrors && 2 * job + 1 < paired;
            isBack = first >= filled && !isBack;
            first += mirrors ? 0 : groups;
        }
    }

    private int singleAt(int place) {
        return paired + (lastHeads.remainder(place) + 1) * tiles.value() - 1 - lastHeads.quotient(place);
    }

    private Heads.Turn at(int tile) {
        return new Heads.Turn(tiles.quotient(tile), tiles.remainder(tile));
    }
}
