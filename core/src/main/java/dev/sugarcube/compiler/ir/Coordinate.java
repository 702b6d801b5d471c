package dev.sugarcube.compiler.ir;

import java.util.List;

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
}
