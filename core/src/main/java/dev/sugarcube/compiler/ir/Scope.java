package dev.sugarcube.compiler.ir;

/** The items that take part in a {@link Meeting}. */
public enum Scope {
    GROUP,
    SUBGROUP
}
