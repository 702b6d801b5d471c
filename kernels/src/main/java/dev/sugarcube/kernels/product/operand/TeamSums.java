package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.Item;
import dev.sugarcube.kernels.product.Product;
import java.util.function.BiConsumer;

/**
 * Sums to which each member of a team adds a share, in shared memory. It takes no shuffles, so a team may have any size that
 * is a power of two, on any device.
 */
final class TeamSums {
    private final Item item;
    private final int places;
    private final int team;
    private final float[] shares;

    TeamSums(Item item, int places, int team) {
        this.item = item;
        this.places = places;
        this.team = team;
        this.shares = item.sharedFloats(places * pitch(team));
    }

    /** An odd one sends the items that add neighbouring sums to different banks. */
    private static int pitch(int team) {
        return team | 1;
    }

    void set(int place, int member, float share) {
        shares[place * pitch(team) + member] = share;
    }

    /**
     * Stores the sums as a block of the output, as far as that exists. All items call it together.
     *
     * @param rows how many places make a column
     */
    void store(Product<Float> product, int batch, int top, int rows, int left) {
        finish((place, sum) -> {
            int row = top + place % rows;
            int column = left + place / rows;
            if (row < product.rows() && column < product.columns()) {
                product.store(sum, batch, row, column);
            }
        });
    }

    private void finish(BiConsumer<Integer, Float> sink) {
        int own = item.localIndex();
        int helpers = Math.min(Math.max(item.groupSize() / places, 1), team);
        item.barrier();
        if (helpers == 1) {
            for (int place = own; place < places; place += item.groupSize()) {
                sink.accept(place, sum(shares, place * pitch(team), 1, team));
            }
            return;
        }
        float[] parts = item.sharedFloats(item.groupSize());
        int length = team / helpers;
        int first = own % places * pitch(team) + own / places % helpers * length;
        parts[own] = sum(shares, first, 1, length);
        item.barrier();
        if (own < places) {
            sink.accept(own, sum(parts, own, places, helpers));
        }
    }

    private static float sum(float[] values, int first, int stride, int count) {
        float sum = 0;
        for (int i = 0; i < count; i++) {
            sum += values[first + i * stride];
        }
        return sum;
    }
}
