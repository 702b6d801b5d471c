package dev.sugarcube;

import dev.sugarcube.routines.tiles.common.RowParts;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * One float for each row of an {@link Accumulator}. It exists only inside the kernel, and is immutable. The functions
 * that it takes may run more than once for a row, and so must have no side effects.
 */
public final class RowValues {
    final RowParts parts;

    RowValues(RowParts parts) {
        this.parts = parts;
    }

    /** Applies a function to each row's value. */
    public RowValues map(UnaryOperator<Float> operator) {
        return zip(this, (value, _) -> operator.apply(value));
    }

    /** Combines each row's value with that of the same row in the other. */
    public RowValues zip(RowValues other, BinaryOperator<Float> operator) {
        return new RowValues(parts.zip(other.parts, operator));
    }
}
