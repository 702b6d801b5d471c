package dev.sugarcube.ir;

/**
 * How a kernel's items are arranged.
 *
 * @param dimensions one or two
 * @param groupSize the number of items that the user has put in each group, or zero if that is left to the compiler
 */
public record Shape(int dimensions, int groupSize) {
    public static final Shape LINE = new Shape(1, 0);
    public static final Shape PLANE = new Shape(2, 0);

    public static Shape groupsOf(int groupSize) {
        return new Shape(1, groupSize);
    }

    public boolean isGrouped() {
        return groupSize > 0;
    }
}
