package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.Comptime;
import dev.sugarcube.Item;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.product.Product;

/**
 * The sums of a block of the output, to each of which all members of a team have added a share. A group has several teams, each
 * with rows of its own. All sizes are powers of two.
 *
 * @param areNeighbours whether a team's members are neighbouring items. Otherwise its rows lie beside those of the next team.
 * @param height how many rows a team takes
 * @param vectors how many columns the block has
 */
record TeamSums(
        @Comptime boolean areNeighbours,
        @Comptime int team,
        @Comptime int teams,
        @Comptime int height,
        @Comptime int vectors) {
    int rows() {
        return teams * height;
    }

    int member(Item item) {
        return areNeighbours ? item.localIndex() % team : item.localIndex() / teams;
    }

    /** One of the rows of an item's team, within the block. */
    int row(Item item, int index) {
        return areNeighbours ? item.localIndex() / team * height + index : item.localIndex() % teams + index * teams;
    }

    /**
     * Adds the shares and stores the block, as far as it exists. All items call it together.
     *
     * @param shares for each vector, those of each of the team's rows
     */
    void store(Item item, Product<Float> product, Blocking.Place at, float[] shares) {
        Subgroup subgroup = item.subgroup();
        int spacing = areNeighbours ? 1 : teams;
        int together = Math.max(Math.min(team, subgroup.size() / spacing), 1);
        for (@Unroll int distance = 1; distance < together; distance *= 2) {
            for (@Unroll int i = 0; i < shares.length; i++) {
                shares[i] += subgroup.shuffle(shares[i], subgroup.lane() ^ (distance * spacing));
            }
        }
        int member = member(item);
        if (together == team) {
            for (int own = member; own < shares.length; own += team) {
                store(product, at, row(item, own % height), own / height, pick(shares, own));
            }
            return;
        }
        int places = vectors * rows();
        float[] parts = item.sharedFloats(team / together * places);
        for (int own = member % together; own < shares.length; own += together) {
            parts[member / together * places + own / height * rows() + row(item, own % height)] = pick(shares, own);
        }
        item.barrier();
        for (int place = item.localIndex(); place < places; place += item.groupSize()) {
            float sum = 0;
            for (int part = 0; part < team / together; part++) {
                sum += parts[part * places + place];
            }
            store(product, at, place % rows(), place / rows(), sum);
        }
    }

    /** An index that is no constant would move the array out of its registers. */
    private static float pick(float[] values, int index) {
        float picked = values[0];
        for (@Unroll int i = 1; i < values.length; i++) {
            float value = values[i];
            picked = i == index ? value : picked;
        }
        return picked;
    }

    private static void store(Product<Float> product, Blocking.Place at, int row, int column, float sum) {
        if (at.top() + row < product.rows() && at.left() + column < product.columns()) {
            product.store(sum, at.batch(), at.top() + row, at.left() + column);
        }
    }
}
