package dev.sugarcube.compiler.ir;

import org.jspecify.annotations.Nullable;

/** An operand. Constants and scalars are in scope everywhere; a temp only after its definition, in that region. */
public sealed interface Value permits Constant, Scalar, Temp {
    Type type();

    /** The expression that computes this value, if a {@link Stmt.Let} defines it. */
    default @Nullable Expr definition() {
        return null;
    }
}
