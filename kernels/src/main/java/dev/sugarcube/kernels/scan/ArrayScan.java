package dev.sugarcube.kernels.scan;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.RecordArray;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Operator;
import dev.sugarcube.kernels.types.ElementType;

/** Scans one array into another of its length, or into itself. Numbers are combined in the output's type. */
public final class ArrayScan {
    private ArrayScan() {}

    public static <T extends Number> void sum(
            Launcher on, ElementType<T> type, DeviceArray in, DeviceArray out, boolean inclusive) {
        // Only -0.0 changes nothing that it is added to, but an exclusive sum shows what it starts from.
        T identity = type.cast(inclusive ? -0f : 0f);
        if (ScreenedSum.suits(on, type, in, out)) {
            ScreenedSum.run(on.unchecked(), type, in, out, identity, inclusive);
        } else {
            run(on.unchecked(), type, in, out, identity, type::plus, inclusive);
        }
    }

    public static <T extends Number> void run(
            Launcher on,
            ElementType<T> type,
            DeviceArray in,
            DeviceArray out,
            T identity,
            Operator<T> operator,
            boolean inclusive) {
        Monoid<T> monoid = new Monoid<>(type, identity, operator);
        ScanKernel.scan(
                on.overwriting(Arguments.line(out)),
                monoid,
                in.length(),
                (index, _) -> type.load(in, index),
                sink(monoid, out, inclusive),
                in.overlaps(out));
    }

    static <T extends Number> ScanKernel.Sink<T> sink(Monoid<T> monoid, DeviceArray out, boolean inclusive) {
        return inclusive
                ? (index, _, through) -> ElementType.store(out, index, through)
                // Starting from the identity, as a loop does, settles the sign of a zero.
                : (index, before, _) -> ElementType.store(out, index, monoid.combine(monoid.identity(), before));
    }

    public static <T> void run(
            Launcher on, Monoid<T> monoid, RecordArray<T> in, RecordArray<T> out, boolean inclusive) {
        ScanKernel.Sink<T> sink = inclusive
                ? (index, _, through) -> out.set(index, through)
                : (index, before, _) -> out.set(index, before);
        ScanKernel.scan(
                on.overwriting(Arguments.lines(out)),
                monoid,
                in.length(),
                (index, _) -> in.get(index),
                sink,
                in.overlaps(out));
    }
}
