package dev.sugarcube.routines.tiles.cooperative;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.TileHardware;

/**
 * The fragments of an accumulator that one of the device's subgroups holds. The subgroups form a grid.
 *
 * @param row where the block begins, and likewise the column
 * @param down how many fragments it has, and likewise across
 * @param neighbours how many blocks lie side by side
 */
record Block(int row, int column, int down, int across, int neighbours) {
    static Block of(Item item, int rows, int columns) {
        int subgroups = item.groupSize() / FragmentFacts.lanes();
        int allDown = rows / FragmentFacts.rows();
        int allAcross = columns / FragmentFacts.columns();
        int neighbours = neighbours(subgroups, allDown, allAcross);
        int down = allDown * neighbours / subgroups;
        int across = allAcross / neighbours;
        return new Block(
                Indices.divide(subgroupOf(item), neighbours) * (down * FragmentFacts.rows()),
                Indices.remainder(subgroupOf(item), neighbours) * (across * FragmentFacts.columns()),
                down,
                across,
                neighbours);
    }

    /**
     * The number with which they load the fewest factors. If the kernel works on rows it is the least, which depends on the
     * height alone. A driver offers only sizes for which some number fits.
     */
    private static int neighbours(int subgroups, int allDown, int allAcross) {
        int best = 0;
        int fewest = Integer.MAX_VALUE;
        for (@Unroll int side = 1; side <= subgroups; side *= 2) {
            int cost =
                    TileHardware.needs(TileHardware.WHOLE_ROWS) ? side : allDown * side / subgroups + allAcross / side;
            if (subgroups % side == 0 && allAcross % side == 0 && allDown % (subgroups / side) == 0 && cost < fewest) {
                best = side;
                fewest = cost;
            }
        }
        return best;
    }

    static int subgroupOf(Item item) {
        return Indices.divide(item.localIndex(), FragmentFacts.lanes());
    }
}
