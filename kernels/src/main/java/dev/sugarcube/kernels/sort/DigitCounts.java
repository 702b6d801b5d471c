package dev.sugarcube.kernels.sort;

import dev.sugarcube.Atomics;
import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.scan.ArrayScan;
import dev.sugarcube.kernels.types.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * Counts the digits in each tile, and tells from that where a tile's keys go. A group counts a <i>band</i> of tiles, which leaves
 * less to scan.
 *
 * @param bands how many each line has
 * @param counts of each band's digits
 * @param starts for each line, digit and band, where its keys go; null if each group works that out from the counts
 * @param inBands for each tile and digit, the count of the band's earlier tiles; null if a band is one tile
 */
record DigitCounts(
        @Comptime int tilesPerBand,
        Divisor bands,
        IntArray counts,
        @Nullable IntArray starts,
        @Nullable IntArray inBands) {
    /** So many tiles' counts are loaded at once. */
    private static final int BURST = 16;

    /** Up to so many tiles, a group adds up all their counts sooner than two more launches would scan them. */
    private static final int FEW_TILES = 128;

    private static final int FEW_TILES_IN_SOFTWARE = 8;
    private static final int TILES_PER_BAND = 8;

    /** Fewer would leave a GPU idle. */
    private static final int MIN_BANDS = 512;

    private static final int MIN_BANDS_IN_SOFTWARE = 4;

    /** @param tiles how many each line has */
    static DigitCounts of(DeviceInfo info, Scratch scratch, int lines, int tiles, int radix) {
        boolean hasFewTiles =
                info.isGpu() ? lines * tiles <= FEW_TILES || tiles <= BURST : tiles <= FEW_TILES_IN_SOFTWARE;
        boolean hasBands =
                !hasFewTiles && lines * tiles / TILES_PER_BAND >= (info.isGpu() ? MIN_BANDS : MIN_BANDS_IN_SOFTWARE);
        int tilesPerBand = hasBands ? TILES_PER_BAND : 1;
        int bands = Math.ceilDiv(tiles, tilesPerBand);
        long cells = (long) lines * bands * radix;
        return new DigitCounts(
                tilesPerBand,
                Divisor.of(bands),
                scratch.ints(cells),
                hasFewTiles ? null : scratch.ints(cells),
                tilesPerBand > 1 ? scratch.ints(cells * tilesPerBand) : null);
    }

    void count(Launcher on, DigitTiles<?> in) {
        on.launch(Grid.of(in.keys().count() * bands.value(), in.tiling().radix()), item -> countBand(item, in));
    }

    void scan(Launcher on) {
        if (starts != null) {
            ArrayScan.sum(on, ElementType.ints(), counts, starts, false);
        }
    }

    private <K extends Number> void countBand(Item item, DigitTiles<K> in) {
        Tiling tiling = in.tiling();
        int line = bands.quotient(item.groupIndex());
        int band = bands.remainder(item.groupIndex());
        int[] tallies = item.sharedInts(tilesPerBand * tiling.radix());
        int own = tilesPerBand == 1 ? 1 : Math.min(tilesPerBand, in.tiles().value() - band * tilesPerBand);
        for (int tile = 0; tile < own; tile++) {
            int start = (band * tilesPerBand + tile) * tiling.length();
            Registers<K> keys = in.load(line, start, tiling.wide(), item.localIndex());
            for (@Unroll int slot = 0; slot < keys.count(); slot++) {
                Atomics.add(tallies, tile * tiling.radix() + in.digit(keys.get(slot)), 1);
            }
        }
        item.barrier();
        int total = 0;
        for (@Unroll int tile = 0; tile < tilesPerBand; tile++) {
            if (inBands != null) {
                inBands.set((item.groupIndex() * tilesPerBand + tile) * tiling.radix() + item.localIndex(), total);
            }
            total += tallies[tile * tiling.radix() + item.localIndex()];
        }
        counts.set(cell(item, line, band), total);
    }

    /** Where in their line the keys of a tile go that have the item's index as their digit. */
    int destination(Item item, DigitTiles<?> in, int line, int tile) {
        if (starts == null) {
            return addUp(item, line, tile);
        }
        int inBand = inBands == null
                ? 0
                : inBands.get((line * bands.value() * tilesPerBand + tile) * item.groupSize() + item.localIndex());
        // The scan runs on through the earlier lines, and their padding.
        return starts.get(cell(item, line, tile / tilesPerBand))
                + inBand
                - line * in.tiles().value() * in.tiling().length();
    }

    private int addUp(Item item, int line, int own) {
        int tiles = bands.value();
        int earlier = 0;
        int all = 0;
        for (int first = 0; first < tiles; first += BURST) {
            for (@Unroll int i = 0; i < BURST; i++) {
                int tile = first + i;
                int count = counts.get(cell(item, line, Math.min(tile, tiles - 1)));
                earlier += tile < own ? count : 0;
                all += tile < tiles ? count : 0;
            }
        }
        return new GroupSum(item).before(all) + earlier;
    }

    private int cell(Item item, int line, int band) {
        return starts == null
                ? (line * bands.value() + band) * item.groupSize() + item.localIndex()
                : (line * item.groupSize() + item.localIndex()) * bands.value() + band;
    }
}
