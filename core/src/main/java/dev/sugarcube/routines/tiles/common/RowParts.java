package dev.sugarcube.routines.tiles.common;

import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One value for each row of an accumulator. An item has those of the rows in which it has {@link Sums}. Immutable. */
public record RowParts(int rows, float first, @Nullable RowParts rest) {
    public static RowParts generate(int rows, int count, IntFunction<Float> value) {
        return range(rows, 0, count, value);
    }

    private static RowParts range(int rows, int from, int to, IntFunction<Float> value) {
        return new RowParts(rows, value.apply(from), from + 1 == to ? null : range(rows, from + 1, to, value));
    }

    public float get(int own) {
        return rest == null || own == 0 ? first : rest.get(own - 1);
    }

    private int count() {
        return rest == null ? 1 : 1 + rest.count();
    }

    public RowParts zip(RowParts other, BinaryOperator<Float> operator) {
        TileRules.requireSameRows(rows, other.rows);
        TileRules.together();
        return generate(rows, count(), own -> operator.apply(get(own), other.get(own)));
    }
}
