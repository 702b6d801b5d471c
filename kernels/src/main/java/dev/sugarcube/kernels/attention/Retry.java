package dev.sugarcube.kernels.attention;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Tiling;
import org.jspecify.annotations.Nullable;

/**
 * Replaces {@link Repairs} on the matrix units for a cache, which may well hold NaNs beyond its length. Those spoil whole tiles, which
 * {@link TiledAttention} computes far sooner than the fallback would.
 *
 * @param counts the grid of that kernel, which is empty unless it is needed
 */
record Retry(IntArray counts, int rows) {
    static @Nullable Retry forCache(Launcher on, Scratch scratch, Heads heads) {
        if (!heads.cache().hasLengths()) {
            return null;
        }
        DeviceInfo info = on.device().info();
        int groups = TiledAttention.groups(TiledAttention.modest(info), heads);
        int width = Math.min(groups, info.maxGroupsPerAxis());
        IntArray counts = scratch.ints(3);
        on.forEach(3, axis -> counts.set(axis, axis == 0 ? width : axis == 1 ? 0 : 1));
        return new Retry(counts, Math.ceilDiv(groups, width));
    }

    /** Takes the sum of the squares of what an item has stored. */
    void report(float squares) {
        if (!Scores.isInRange(squares)) {
            counts.set(1, rows);
        }
    }

    void run(Launcher on, Heads heads) {
        Tiling scoring = TiledAttention.modest(on.device().info());
        // Unlike the launch before it, this one may overwrite nothing.
        TiledAttention.run(on.overwriting(), heads, scoring, Grid.indirect(counts, scoring.groupSize()));
    }
}
