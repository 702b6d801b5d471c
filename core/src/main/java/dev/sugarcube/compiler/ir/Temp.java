package dev.sugarcube.compiler.ir;

import org.jspecify.annotations.Nullable;

/** An SSA value: the result of an expression or a block, or a loop's parameter. Compared by identity. */
public final class Temp implements Value {
    /** Threads race on this, which does no harm to a hash. */
    private static int made;

    /** Well spread in its upper bits. An identity hash would cost more than all else that a pass does with a temp. */
    private final int hash = nextHash();

    private final Type type;
    private final @Nullable Expr definition;

    public Temp(Type type) {
        this.type = type;
        this.definition = null;
    }

    public Temp(Expr definition) {
        this.type = definition.type();
        this.definition = definition;
    }

    @Override
    public Type type() {
        return type;
    }

    @Override
    public @Nullable Expr definition() {
        return definition;
    }

    private static int nextHash() {
        return made++ * 0x9E3779B9;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
