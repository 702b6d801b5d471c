package dev.sugarcube.compiler.ir;

import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.routines.values.ItemNames;

/**
 * How a kernel's items are arranged. The sizes are those of the user's groups, or zero if groups are left to the compiler.
 *
 * @param dimensions two for columns and rows, else one: the items of a kernel with groups count as one row
 * @param subgroupSize a power of two
 * @param residents how many groups a multiprocessor's registers should hold, or zero to leave that to the driver
 */
public record Shape(
        int dimensions,
        int sizeX,
        int sizeY,
        int sizeZ,
        int subgroupSize,
        Counts counts,
        MatrixUnits matrixUnits,
        int residents) {
    public static final Shape LINE = new Shape(1, 0, 0, 0, 1, Counts.LINE, MatrixUnits.NONE);
    public static final Shape PLANE = new Shape(2, 0, 0, 0, 1, Counts.LINE, MatrixUnits.NONE);

    /** A ballot is an int. A GPU with wider subgroups runs several of the kernel's in each. */
    public static final int MAX_SUBGROUP_SIZE = Integer.SIZE;

    /** Where the numbers of groups come from. */
    public enum Counts {
        /** There is one axis, which a dispatch may fold into two. */
        LINE,
        /** {@link Scalar#GRID_FIRST} and {@link Scalar#GRID_SECOND} count the groups along x and y. */
        AXES,
        /** Only the device knows them. */
        INDIRECT
    }

    public Shape(
            int dimensions, int sizeX, int sizeY, int sizeZ, int subgroupSize, Counts counts, MatrixUnits matrixUnits) {
        this(dimensions, sizeX, sizeY, sizeZ, subgroupSize, counts, matrixUnits, 0);
    }

    public boolean isGrouped() {
        return sizeX > 0;
    }

    public int groupSize() {
        return sizeX * sizeY * sizeZ;
    }

    /** Whether two positions among all items are in one of the user's groups. */
    public boolean inOneGroup(int first, int second) {
        return isGrouped() && first / groupSize() == second / groupSize();
    }

    public int subgroupBits() {
        return Integer.numberOfTrailingZeros(subgroupSize);
    }

    /** Names an item of a launch for the user. */
    public String describeItem(int column, int row, long[] scalars, ItemNames names) {
        if (isGrouped()) {
            return describeItem(
                    column, (int) scalars[Scalar.GRID_FIRST.index()], (int) scalars[Scalar.GRID_SECOND.index()]);
        }
        return names.at(column, row);
    }

    /** Names the item of a kernel with groups for the user, given its position among all. */
    public String describeItem(int index, int groupsX, int groupsY) {
        if (counts != Counts.AXES) {
            return "item " + index;
        }
        int group = index / groupSize();
        int local = index % groupSize();
        int z = group / groupsX / groupsY * sizeZ + local / sizeX / sizeY;
        return "item at x " + (group % groupsX * sizeX + local % sizeX) + ", y "
                + (group / groupsX % groupsY * sizeY + local / sizeX % sizeY) + (z == 0 ? "" : ", z " + z);
    }
}
