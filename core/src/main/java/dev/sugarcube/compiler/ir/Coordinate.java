package dev.sugarcube.compiler.ir;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Where an item is. In a kernel whose groups the user has not set, the front end speaks only of columns and rows, and
 * lowering for a GPU derives those from the rest.
 */
public enum Coordinate {
    /** In a kernel with groups, the position among all items. */
    COLUMN,
    ROW,
    INDEX_IN_GROUP,
    SUBGROUP_INDEX,
    /** The position within a GPU's own subgroup. */
    HARDWARE_LANE,
    /** The position among all groups. */
    GROUP_INDEX,
    GROUP_X,
    GROUP_Y,
    GROUP_Z,
    GROUP_COUNT_X,
    GROUP_COUNT_Y,
    GROUP_COUNT_Z;

    public static Coordinate groupAlong(int axis) {
        return List.of(GROUP_X, GROUP_Y, GROUP_Z).get(axis);
    }

    public static Coordinate groupCountAlong(int axis) {
        return List.of(GROUP_COUNT_X, GROUP_COUNT_Y, GROUP_COUNT_Z).get(axis);
    }

    /** Whether it is a group's place along an axis, or the number of groups there. */
    public boolean isOfGrid() {
        return IntStream.range(0, 3).anyMatch(axis -> this == groupAlong(axis) || this == groupCountAlong(axis));
    }
}
