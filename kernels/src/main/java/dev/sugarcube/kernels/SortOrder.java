package dev.sugarcube.kernels;

/** The direction of a sort. In either, equal keys keep the order that they had. */
public enum SortOrder {
    /** That of {@link java.util.Arrays#sort}: -0.0 comes before 0.0, and NaNs come last. */
    ASCENDING,
    /** The reverse, in which NaNs come first. */
    DESCENDING
}
