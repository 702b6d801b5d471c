package dev.sugarcube.compiler.ir;

import dev.sugarcube.compiler.analysis.Collective;

/** The items that take part in a {@link Collective}. */
public enum Scope {
    GROUP,
    SUBGROUP
}
