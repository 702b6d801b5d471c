package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.Comptime;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.kernels.product.Product;

/**
 * Gives each group one block of a product's output.
 *
 * @param down how many blocks a matrix has below each other
 * @param isOneColumn whether those are all, which spares each group several divisions
 */
record Blocking(
        TeamSums sums,
        int down,
        int across,
        int batches,
        @Comptime boolean isOneColumn) {
    /** Where a block starts. */
    record Place(int batch, int top, int left) {}

    static Blocking of(Product<?> product, TeamSums sums) {
        int across = Math.ceilDiv(product.columns(), sums.vectors());
        return new Blocking(
                sums,
                Math.ceilDiv(product.rows(), sums.rows()),
                across,
                product.batches(),
                across == 1 && product.batches() == 1);
    }

    Grid grid() {
        return Grid.of(batches * down * across, sums.team() * sums.teams());
    }

    Place placeOf(Item item) {
        int index = item.groupIndex();
        return isOneColumn
                ? new Place(0, index * sums.rows(), 0)
                : new Place(
                        index / across / down, index / across % down * sums.rows(), index % across * sums.vectors());
    }
}
