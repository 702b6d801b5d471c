package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.IntArray;
import dev.sugarcube.kernels.common.Divisor;
import org.jspecify.annotations.Nullable;

/**
 * The tiles that a group visits, in order.
 *
 * @param list the entries of a {@link TileMap}, or null for consecutive tiles
 * @param first the first tile, or else the first entry
 * @param masksAll whether a mask may hide keys of any tile, since there is no list to tell
 * @param hasWholeTile whether the list has a tile in which each query sees each key
 */
public record Walk(@Nullable IntArray list, int first, int steps, boolean masksAll, boolean hasWholeTile) {
    /** The tiles that meet a range of positions. */
    public static Walk over(int start, int end, int tileSize, boolean masksAll) {
        int first = start / tileSize;
        return new Walk(null, first, end > start ? (end - 1) / tileSize + 1 - first : 0, masksAll, false);
    }

    public int tile(int step) {
        return list == null ? first + step : entry(list, step) >>> 1;
    }

    /** Whether the mask must be asked for each element of a step's tile. */
    public boolean isMasked(int step) {
        return list == null ? masksAll : (entry(list, step) & 1) != 0;
    }

    private int entry(IntArray entries, int step) {
        return entries.get(Sight.clamp(first + step, entries.length()));
    }

    static int entryOf(int tile, boolean isMasked) {
        return tile << 1 | (isMasked ? 1 : 0);
    }

    /** One of several parts of about equal length. */
    public Walk part(int part, Divisor parts) {
        int each = parts.quotient(steps + parts.value() - 1);
        return new Walk(list, first + part * each, Math.min(each, steps - part * each), masksAll, hasWholeTile);
    }
}
