package dev.sugarcube;

import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.driver.Limits;
import org.jspecify.annotations.Nullable;

/**
 * How many groups a {@linkplain Launcher#launch launch} has, and how many items each, along one to three axes. In all, at
 * most 2^31 - 1 items. With no groups along some axis, a launch does nothing. Immutable.
 */
public final class Grid {
    private final int groupsX;
    private final int groupsY;
    private final int groupsZ;
    final @Nullable IntArray counts;
    private final int sizeX;
    private final int sizeY;
    private final int sizeZ;
    private final Shape.Counts kind;
    private final int residents;

    private Grid(
            Shape.Counts kind,
            @Nullable IntArray counts,
            int groupsX,
            int groupsY,
            int groupsZ,
            int sizeX,
            int sizeY,
            int sizeZ,
            int residents) {
        this.residents = residents;
        this.kind = kind;
        this.counts = counts;
        this.groupsX = groupsX;
        this.groupsY = groupsY;
        this.groupsZ = groupsZ;
        this.sizeX = requireItems(sizeX);
        this.sizeY = requireItems(sizeY);
        this.sizeZ = requireItems(sizeZ);
        double size = (double) sizeX * sizeY * sizeZ;
        if (Math.min(groupsX, Math.min(groupsY, groupsZ)) < 0
                || Math.max(size, size * groupsX * groupsY * groupsZ) > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("A grid has from 0 to " + Integer.MAX_VALUE + " items, not " + this);
        }
    }

    private static int requireItems(int size) {
        if (size < 1) {
            throw new IllegalArgumentException("A group needs at least one item, not " + size);
        }
        return size;
    }

    /**
     * A one-dimensional grid, which may have more groups than {@link DeviceInfo#maxGroupsPerAxis()}.
     *
     * @param groups the number of groups, not of items
     * @param groupSize the number of items in each group
     */
    public static Grid of(int groups, int groupSize) {
        return new Grid(Shape.Counts.LINE, null, groups, 1, 1, groupSize, 1, 1, 0);
    }

    /**
     * A two-dimensional grid, with up to {@link DeviceInfo#maxGroupsPerAxis()} groups along each axis.
     *
     * @param sizeX the number of items in each group along x
     * @param sizeY the number of items in each group along y
     */
    public static Grid of(int groupsX, int groupsY, int sizeX, int sizeY) {
        return of(groupsX, groupsY, 1, sizeX, sizeY, 1);
    }

    /** Like {@link #of(int, int, int, int)}, in three dimensions. */
    public static Grid of(int groupsX, int groupsY, int groupsZ, int sizeX, int sizeY, int sizeZ) {
        return new Grid(Shape.Counts.AXES, null, groupsX, groupsY, groupsZ, sizeX, sizeY, sizeZ, 0);
    }

    /**
     * The smallest one-dimensional grid with at least {@code count} items. The last group may have more items than are
     * needed, so the kernel must check its index.
     */
    public static Grid covering(int count, int groupSize) {
        return of(groupsFor(count, groupSize), groupSize);
    }

    /**
     * Like {@link #covering(int, int)}, for {@code width} by {@code height} items in groups of {@code sizeX} by
     * {@code sizeY}.
     */
    public static Grid covering(int width, int height, int sizeX, int sizeY) {
        return covering(width, height, 1, sizeX, sizeY, 1);
    }

    /** Like {@link #covering(int, int, int, int)}, in three dimensions. */
    public static Grid covering(int width, int height, int depth, int sizeX, int sizeY, int sizeZ) {
        return of(groupsFor(width, sizeX), groupsFor(height, sizeY), groupsFor(depth, sizeZ), sizeX, sizeY, sizeZ);
    }

    private static int groupsFor(int count, int size) {
        if (count < 0) {
            throw new IllegalArgumentException("A grid cannot cover a negative size: " + count);
        }
        return Math.ceilDiv(count, requireItems(size));
    }

    /**
     * A grid whose size an earlier kernel may compute. The groups are numbered from zero up to the product of the
     * counts. A count that is negative or over {@link DeviceInfo#maxGroupsPerAxis()} is a {@link KernelFaultException}.
     *
     * @param counts three ints, the numbers of groups along x, y and z, which are read when the launch runs
     */
    public static Grid indirect(IntArray counts, int groupSize) {
        return indirect(counts, groupSize, 1, 1);
    }

    /** Like {@link #indirect(IntArray, int)}, with groups of {@code sizeX} by {@code sizeY} by {@code sizeZ} items. */
    public static Grid indirect(IntArray counts, int sizeX, int sizeY, int sizeZ) {
        if (counts.length() != 3) {
            throw new IllegalArgumentException(
                    "An indirect grid takes 3 group counts, not " + counts.length() + ": pass a slice of 3");
        }
        return new Grid(Shape.Counts.INDIRECT, counts, 0, 0, 0, sizeX, sizeY, sizeZ, 0);
    }

    /**
     * This grid, with the wish that a multiprocessor run so many of its groups at once, as the second argument of CUDA's
     * {@code __launch_bounds__}. On {@code cuda} each item then gets few enough registers for that, and spills what does not fit.
     * Other drivers decide for themselves. It changes no result, and each new number compiles the kernel again.
     */
    public Grid withResidentGroups(int groups) {
        if (groups < 1) {
            throw new IllegalArgumentException("A multiprocessor runs at least one group, not " + groups);
        }
        return new Grid(kind, counts, groupsX, groupsY, groupsZ, sizeX, sizeY, sizeZ, groups);
    }

    /** An indirect grid once the host has read its counts. */
    Grid counted(int[] groups) {
        return new Grid(kind, null, groups[0], groups[1], groups[2], sizeX, sizeY, sizeZ, residents);
    }

    int groupSize() {
        return sizeX * sizeY * sizeZ;
    }

    Shape shape(int subgroupSize, MatrixUnits units) {
        return new Shape(1, sizeX, sizeY, sizeZ, subgroupSize, kind, units, residents);
    }

    Extent extent() {
        return counts != null
                ? Extent.UNKNOWN
                : new Extent(groupsX * groupsY * groupsZ * groupSize(), 1, groupsX, groupsY);
    }

    void requireWithin(Limits limits, Object device) {
        if (groupSize() > limits.maxGroupSize()) {
            throw new SugarcubeException("A group of " + groupSize() + " items is over the limit of " + device
                    + ", which is " + limits.maxGroupSize() + ".\nFix: use more and smaller groups.");
        }
        if (kind == Shape.Counts.AXES && Math.max(groupsX, Math.max(groupsY, groupsZ)) > limits.maxGroups()) {
            throw new SugarcubeException("A grid of " + this + " is over the limit of " + device + ", which is "
                    + limits.maxGroups() + " groups along an axis.\nFix: use larger groups, or a grid of one dimension,"
                    + " which has no such limit.");
        }
    }

    /** As in {@code "8 x 4 groups of 16 x 16"}. */
    @Override
    public String toString() {
        return (counts != null ? "indirect" : describe(groupsX, groupsY, groupsZ)) + " groups of "
                + describe(sizeX, sizeY, sizeZ);
    }

    private static String describe(int x, int y, int z) {
        return x + (y == 1 && z == 1 ? "" : " x " + y) + (z == 1 ? "" : " x " + z);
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
