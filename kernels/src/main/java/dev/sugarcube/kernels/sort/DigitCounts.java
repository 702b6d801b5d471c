package dev.sugarcube.kernels.sort;

import dev.sugarcube.Atomics;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.scan.ArrayScan;
import dev.sugarcube.kernels.types.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * Counts the digits in each tile, and tells from that where a tile's keys go.
 *
 * @param starts for each line, digit and tile, where its keys go; null if each group works that out from the counts
 */
record DigitCounts(IntArray counts, @Nullable IntArray starts) {
    /** So many tiles' counts are loaded at once. */
    private static final int BURST = 16;

    /** Up to so many tiles, a group adds up all their counts sooner than two more launches would scan them. */
    private static final int FEW_TILES = 128;

    private static final int FEW_TILES_IN_SOFTWARE = 8;

    /** @param tiles how many each line has */
    static DigitCounts of(DeviceInfo info, Scratch scratch, int lines, int tiles, int radix) {
        boolean hasFewTiles =
                info.isGpu() ? lines * tiles <= FEW_TILES || tiles <= BURST : tiles <= FEW_TILES_IN_SOFTWARE;
        long cells = (long) lines * tiles * radix;
        return new DigitCounts(scratch.ints(cells), hasFewTiles ? null : scratch.ints(cells));
    }

    void count(Launcher on, DigitTiles<?> in) {
        on.launch(in.grid(), item -> countTile(item, in));
    }

    void scan(Launcher on) {
        if (starts != null) {
            ArrayScan.sum(on, ElementType.ints(), counts, starts, false);
        }
    }

    private <K extends Number> void countTile(Item item, DigitTiles<K> in) {
        Registers<K> keys = in.load(item, 0, in.tiling().wide(), item.localIndex());
        int[] tally = item.sharedInts(item.groupSize());
        for (@Unroll int slot = 0; slot < keys.count(); slot++) {
            Atomics.add(tally, in.digit(keys.get(slot)), 1);
        }
        item.barrier();
        counts.set(cell(item, in, in.tile(item)), tally[item.localIndex()]);
    }

    /** Where in their line the keys of the group's tile go that have the item's index as their digit. */
    int destination(Item item, DigitTiles<?> in) {
        if (starts == null) {
            return addUp(item, in);
        }
        // The scan runs on through the earlier lines, and their padding.
        return starts.get(cell(item, in, in.tile(item)))
                - in.line(item) * in.tiles().value() * in.tiling().length();
    }

    private int addUp(Item item, DigitTiles<?> in) {
        int tiles = in.tiles().value();
        int earlier = 0;
        int all = 0;
        for (int first = 0; first < tiles; first += BURST) {
            for (@Unroll int i = 0; i < BURST; i++) {
                int tile = first + i;
                int count = counts.get(cell(item, in, Math.min(tile, tiles - 1)));
                earlier += tile < in.tile(item) ? count : 0;
                all += tile < tiles ? count : 0;
            }
        }
        return new GroupSum(item).before(all) + earlier;
    }

    private int cell(Item item, DigitTiles<?> in, int tile) {
        int tiles = in.tiles().value();
        return starts == null
                ? (in.line(item) * tiles + tile) * item.groupSize() + item.localIndex()
                : (in.line(item) * item.groupSize() + item.localIndex()) * tiles + tile;
    }
}
