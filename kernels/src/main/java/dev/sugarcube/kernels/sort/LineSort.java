package dev.sugarcube.kernels.sort;

import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.types.ElementType;

/** Sorts lines that fit a tile. A group holds one through all the passes of a radix sort, with each key's first position. */
record LineSort<K extends Number>(ElementType<K> bits, KeyOrder order, Entries in, Entries out, Tiling tiling)
        implements GridKernel {
    @Override
    public void run(Item item) {
        TileSorter sorter = new TileSorter(item, tiling);
        Entries.Row from = in.get(item.groupIndex());
        // The padding comes after all keys, and so stays at the end.
        Registers<K> keys = Registers.generate(tiling.slots(), slot -> {
            K key = bits.cast(from.key(Math.min(sorter.position(slot), in.length() - 1)));
            return bits.select(sorter.position(slot) < in.length(), key, bits.cast(order.lastKey()));
        });
        Registers<Integer> positions = Registers.generate(tiling.slots(), sorter::position);
        for (int next = 0; next < order.type().bits(); next += tiling.digitBits()) {
            int shift = next;
            Registers<Integer> places =
                    sorter.places(slot -> order.digit(keys.get(slot), shift, tiling.radix()), _ -> {});
            keys.setAll(sorter.reorder(bits, keys, places)::get);
            sorter.clear();
            item.barrier();
            if (out.values() != null) {
                positions.setAll(sorter.reorder(ElementType.ints(), positions, places)::get);
            }
        }
        Entries.Row to = out.get(item.groupIndex());
        for (@Unroll int slot = 0; slot < tiling.slots(); slot++) {
            if (sorter.position(slot) < out.length()) {
                to.set(sorter.position(slot), keys.get(slot), from.value(positions.get(slot)));
            }
        }
    }
}
