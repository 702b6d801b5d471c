package dev.sugarcube.compiler.ir.abi;

import dev.sugarcube.compiler.ir.Scalar;

/**
 * The size of a launch.
 *
 * @param width with groups, the number of all items
 * @param groupsX with groups, how many there are along x; and likewise along y
 */
public record Extent(int width, int height, int groupsX, int groupsY) {
    /** An indirect grid may have any size. */
    public static final Extent UNKNOWN = of(Integer.MAX_VALUE, 1);

    public static Extent of(int width, int height) {
        return new Extent(width, height, 0, 0);
    }

    public boolean isEmpty() {
        return width == 0 || height == 0;
    }

    /** Fills in a launch's scalars. */
    public void writeTo(long[] scalars) {
        scalars[Scalar.WIDTH.index()] = width;
        scalars[Scalar.HEIGHT.index()] = height;
        scalars[Scalar.GRID_FIRST.index()] = groupsX;
        scalars[Scalar.GRID_SECOND.index()] = groupsY;
    }
}
