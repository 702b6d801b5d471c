package dev.sugarcube.ir;

/** Where an item is. The front end speaks of columns and rows; lowering for a GPU derives those from the rest. */
public enum Coordinate {
    COLUMN,
    ROW,
    INDEX_IN_GROUP,
    GROUP_X,
    GROUP_Y,
    GROUP_Z,
    GROUP_COUNT_X,
    GROUP_COUNT_Y
}
