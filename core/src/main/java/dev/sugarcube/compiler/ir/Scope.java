package dev.sugarcube.compiler.ir;

/** The items that take part in a collective operation, such as a barrier. */
public enum Scope {
    GROUP,
    SUBGROUP
}
