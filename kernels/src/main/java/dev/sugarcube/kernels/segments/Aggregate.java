package dev.sugarcube.kernels.segments;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Reduction;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.scan.ScanKernel;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.FloatType;

/** Some numbers by their indices, and how they are combined. */
public record Aggregate<T extends Number>(Monoid<T> monoid, Line.Source<T> source) {
    /** The sum, the least or the greatest of an array's elements, in an output's type. */
    public static Aggregate<?> of(Launcher on, Reduction op, DeviceArray in, DeviceArray out) {
        ElementType<?> type = ElementType.of(out);
        // A CPU's long chains of sums would round much in floats.
        boolean widens = op == Reduction.SUM
                && type instanceof FloatType
                && on.device().info().runsInJvm();
        return widens ? of(op, in, ElementType.doubles()) : of(op, in, type);
    }

    private static <T extends Number> Aggregate<T> of(Reduction op, DeviceArray in, ElementType<T> type) {
        Monoid<T> monoid = switch (op) {
            case MIN -> new Monoid<>(type, type.greatest(), type::min);
            case MAX -> new Monoid<>(type, type.least(), type::max);
            default -> Monoid.sum(type);
        };
        return new Aggregate<>(monoid, (index, _) -> type.load(in, index));
    }

    /** Stores each segment's total. */
    public void reduce(Launcher on, Offsets offsets, DeviceArray out) {
        SegmentedScan.run(
                on,
                offsets,
                monoid,
                source,
                new Results.Totals<>((segment, total) -> ElementType.store(out, segment, total)));
    }

    /** Stores each element's prefix. */
    public void scan(
            Launcher on, Offsets offsets, DeviceArray out, @Comptime boolean inclusive, boolean overwritesSource) {
        // Starting from the identity, as a loop does, settles the sign of a zero.
        ScanKernel.Sink<T> sink = (index, before, through) ->
                ElementType.store(out, index, monoid.combine(monoid.identity(), inclusive ? through : before));
        SegmentedScan.run(
                on.overwriting(Arguments.line(out)),
                offsets,
                monoid,
                source,
                new Results.Prefixes<>(sink, overwritesSource));
    }
}
