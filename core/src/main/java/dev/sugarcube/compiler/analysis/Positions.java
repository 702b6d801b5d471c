package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Type;

/** Where some items of a launch are. With groups, an item's column is its place in its group, and its row is the group. */
@SuppressWarnings("ArrayRecordComponent") // These are never compared.
record Positions(Shape shape, long[] scalars, Interval columns, Interval rows) {
    static Positions all(Shape shape, long[] scalars) {
        return new Positions(shape, scalars, below(columns(shape, scalars)), below(rows(shape, scalars)));
    }

    static int columns(Shape shape, long[] scalars) {
        return shape.isGrouped() ? shape.groupSize() : (int) scalars[Scalar.WIDTH.index()];
    }

    static int rows(Shape shape, long[] scalars) {
        return (int)
                (shape.isGrouped()
                        ? scalars[Scalar.WIDTH.index()] / shape.groupSize()
                        : scalars[Scalar.HEIGHT.index()]);
    }

    Interval of(Coordinate coordinate) {
        int size = shape.groupSize();
        return switch (coordinate) {
            case COLUMN ->
                shape.isGrouped()
                        ? new Interval(rows.low() * size + columns.low(), rows.high() * size + columns.high())
                        : columns;
            case INDEX_IN_GROUP -> columns;
            case ROW, GROUP_INDEX -> rows;
            case SUBGROUP_INDEX ->
                new Interval(columns.low() >> shape.subgroupBits(), columns.high() >> shape.subgroupBits());
            case HARDWARE_LANE -> Interval.all(Type.I32);
            case GROUP_X -> groupAlong(0);
            case GROUP_Y -> groupAlong(1);
            case GROUP_Z -> groupAlong(2);
            case GROUP_COUNT_X -> countAlong(0);
            case GROUP_COUNT_Y -> countAlong(1);
            case GROUP_COUNT_Z -> countAlong(2);
        };
    }

    private Interval groupAlong(int axis) {
        if (!rows.isPoint() || shape.counts() == Shape.Counts.INDIRECT) {
            return below(countAlong(axis).high());
        }
        long rest = rows.low();
        for (int inner = 0; inner < axis; inner++) {
            rest /= countAlong(inner).low();
        }
        return Interval.of(rest % countAlong(axis).low());
    }

    private Interval countAlong(int axis) {
        if (shape.counts() == Shape.Counts.INDIRECT) {
            return new Interval(1, rows(shape, scalars));
        }
        long x = scalars[Scalar.GRID_FIRST.index()];
        long y = scalars[Scalar.GRID_SECOND.index()];
        return Interval.of(axis == 0 ? x : axis == 1 ? y : rows(shape, scalars) / x / y);
    }

    private static Interval below(long count) {
        return new Interval(0, count - 1);
    }
}
