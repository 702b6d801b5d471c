package dev.sugarcube;

import org.jspecify.annotations.Nullable;

/** How many groups a {@linkplain Launcher#launch launch} has, and how many items each. In all, at most 2^31 - 1 items. */
public final class Grid {
    final int groups;
    final int groupSize;
    final @Nullable IntArray counts;

    private Grid(int groups, int groupSize, @Nullable IntArray counts) {
        if (groupSize < 1) {
            throw new IllegalArgumentException("A group needs at least one item, not " + groupSize);
        }
        this.groups = groups;
        this.groupSize = groupSize;
        this.counts = counts;
    }

    /** A grid whose size the host knows. With no groups, a launch does nothing. */
    public static Grid of(int groups, int groupSize) {
        if (groups < 0 || (long) groups * groupSize > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                    "A grid has from 0 to " + Integer.MAX_VALUE + " items, not " + groups + " groups of " + groupSize);
        }
        return new Grid(groups, groupSize, null);
    }

    /**
     * A grid whose size an earlier kernel may compute. The array holds the numbers of groups along three axes, and is
     * read when the launch runs; the groups are numbered from zero to their product. A count that is negative or over
     * {@link DeviceInfo#maxGroupsPerAxis()} is a {@link KernelFaultException}.
     */
    public static Grid indirect(IntArray counts, int groupSize) {
        if (counts.length() != 3) {
            throw new IllegalArgumentException(
                    "An indirect grid takes 3 group counts, not " + counts.length() + ": pass a slice of 3");
        }
        return new Grid(0, groupSize, counts);
    }

    /** Copies an indirect grid's counts if the device can take them, since it may crash on others. */
    static Kernel1D checkCounts(IntArray counts, IntArray checked, int maxPerAxis, int maxGroups) {
        return _ -> {
            int x = counts.get(0);
            int y = counts.get(1);
            int z = counts.get(2);
            boolean fits = Math.min(x, Math.min(y, z)) >= 0
                    && Math.max(x, Math.max(y, z)) <= maxPerAxis
                    && (y == 0 || z == 0 || x <= maxGroups / y / z);
            checked.set(0, fits ? x : 0);
            checked.set(1, fits ? y : 0);
            checked.set(2, fits ? z : 0);
            if (!fits) {
                throw new IllegalArgumentException(
                        "An indirect grid of " + x + " x " + y + " x " + z + " groups is outside the limits of "
                                + maxPerAxis + " on an axis and " + maxGroups + " in all");
            }
        };
    }
}
