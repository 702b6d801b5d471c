package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Grid;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Scratch;
import org.jspecify.annotations.Nullable;

/** Chooses how to sort lines, or to find the first entries of their order. */
public final class Sorter {
    /** A round of selection must leave at most one entry in so many. */
    private static final int LEAST_GAIN = 4;

    /** Shorter lines are sorted sooner. */
    private static final int MIN_SELECTED_LENGTH = 65;

    private Sorter() {}

    /** Sorts whole arrays in ascending order. Without values, any sorted values are the indices. */
    public static void sort(
            Launcher on,
            DeviceArray keys,
            DeviceArray sortedKeys,
            @Nullable DeviceArray values,
            @Nullable DeviceArray sortedValues) {
        sort(on, keys, sortedKeys, values, sortedValues, false);
    }

    public static void sort(
            Launcher on,
            DeviceArray keys,
            DeviceArray sortedKeys,
            @Nullable DeviceArray values,
            @Nullable DeviceArray sortedValues,
            boolean descends) {
        Entries in = Entries.of(keys, values);
        Entries out = Entries.of(sortedKeys, sortedValues);
        Launcher writer = out.overwrittenBy(on);
        if (on.device().info().runsInJvm() && !descends && keys.length() > 0) {
            CpuSort.sort(writer, new CpuKeys(keys, values), new CpuKeys(sortedKeys, sortedValues), in.overlaps(out));
        } else {
            sort(writer, in, out, descends);
        }
    }

    /**
     * Gives each line of the output the first entries of the input's, once that is sorted. The two may overlap.
     *
     * @param on should promise to overwrite the output
     * @param out has as many lines, which are no longer
     */
    public static void sort(Launcher on, Entries in, Entries out, boolean descends) {
        if (out.count() == 0 || out.length() == 0) {
            return;
        }
        KeyOrder order = KeyOrder.of(in.keys().array(), descends);
        Launcher launcher = on.unchecked();
        try (Scratch scratch = new Scratch(on)) {
            if (on.device().info().runsInJvm()) {
                CpuLineSort.sort(on, order, CpuSelect.narrow(on, scratch, order, in, out), out);
                return;
            }
            Entries left = narrow(launcher, scratch, order, in, out);
            Tiling tiling = Tiling.forLine(on, left.length());
            boolean ranks = RankSort.suits(on.device().info(), left);
            if (!ranks && left.length() > tiling.length()) {
                RadixSort.sort(launcher, order, left, out);
                return;
            }
            Entries apart = left.overlaps(out) ? left.copy(launcher, scratch) : left;
            if (ranks) {
                RankSort.sort(launcher, order, apart, out);
            } else {
                launcher.launch(
                        Grid.of(out.count(), tiling.radix()),
                        new LineSort<>(order.type().bitsType(), order, apart, out, tiling));
            }
        }
    }

    /** Drops entries that cannot be among the output's, for as long as a round drops most. */
    private static Entries narrow(Launcher on, Scratch scratch, KeyOrder order, Entries in, Entries out) {
        int k = out.length();
        Entries left = in;
        while (left.length() >= MIN_SELECTED_LENGTH) {
            Tiling tiling = Tiling.forLine(on, left.length());
            if (k > Math.min(left.length(), tiling.length()) / LEAST_GAIN) {
                break;
            }
            int tiles = Math.ceilDiv(left.length(), tiling.length());
            int length = (tiles - 1) * k + Math.min(k, left.length() - (tiles - 1) * tiling.length());
            Entries kept = left.spare(scratch, length, out.values() != null);
            on.launch(
                    Grid.of(left.count() * tiles, tiling.radix()),
                    new TileSelect<>(order.type().bitsType(), order, left, kept, k, tiling, Divisor.of(tiles)));
            left = kept;
        }
        return left;
    }
}
