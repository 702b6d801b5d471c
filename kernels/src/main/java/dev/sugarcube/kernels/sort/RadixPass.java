package dev.sugarcube.kernels.sort;

import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Orders the keys of each line by one digit, and keeps the order of those with the same. It counts each tile's digits, scans the
 * counts, and moves the tiles' entries.
 *
 * @param out takes as many of a line's first entries as it has room for
 */
record RadixPass<K extends Number>(DigitTiles<K> tiles, DigitCounts counts, Entries in, Entries out) {
    void count(Launcher on) {
        counts.count(on, tiles);
    }

    void scan(Launcher on) {
        counts.scan(on);
    }

    void move(Launcher on) {
        on.launch(tiles.grid(), item -> moveTile(item, in.valueBits()));
    }

    private <V extends Number> void moveTile(Item item, ElementType<V> valueBits) {
        Tiling tiling = tiles.tiling();
        TileSorter sorter = new TileSorter(item, tiling);
        int line = tiles.line(item);
        Registers<K> keys = tiles.load(
                item, sorter.subgroupStart(), tiling.ordered(), item.subgroup().lane());
        int destination = counts.destination(item, tiles);
        int[] shifts = item.sharedInts(tiling.radix());
        Registers<Integer> places = sorter.places(
                slot -> tiles.digit(keys.get(slot)), first -> shifts[item.localIndex()] = destination - first);

        Registers<V> values = loadValues(item, line, tiles.position(item, sorter.subgroupStart()), valueBits);
        Registers<K> orderedKeys = sorter.reorder(tiles.bits(), keys, places);
        if (out.values() != null) {
            item.barrier();
            values = sorter.reorder(valueBits, values, places);
        }
        Entries.Row row = out.get(line);
        for (@Unroll int slot = 0; slot < tiling.slots(); slot++) {
            int to = shifts[tiles.digit(orderedKeys.get(slot))] + sorter.position(slot);
            if (Integer.compareUnsigned(to, out.length()) < 0) {
                row.set(to, orderedKeys.get(slot), values.get(slot));
            }
        }
    }

    private <V extends Number> Registers<V> loadValues(Item item, int line, int start, ElementType<V> bits) {
        ArrayLines values = in.values();
        int lane = item.subgroup().lane();
        Striping shares = tiles.tiling().ordered();
        return values == null
                ? Registers.generate(shares.perMember(), slot -> bits.cast(start + lane + shares.ahead(slot)))
                : values.load(line, start, shares, lane, bits, 0);
    }
}
