package dev.sugarcube.ir;

import org.jspecify.annotations.Nullable;

/** An SSA value: the result of an expression or a block, or a loop's parameter. Compared by identity. */
public final class Temp implements Value {
    private final Type type;
    private final @Nullable Expr definition;

    public Temp(Type type) {
        this.type = type;
        this.definition = null;
    }

    Temp(Expr definition) {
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
}
