package dev.sugarcube.kernels.scan;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Flushing;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Prefix sums of floats on a GPU that may flush subnormals, where guarding each sum would take several times as long. A first scan
 * has no guards. It takes a tiny element for a NaN, which reaches the last output, and only that sets off a scan with guards.
 */
final class ScreenedSum {
    /** From here on, the guards cost more than a few launches do. */
    private static final int LONG_LINE = 1 << 20;

    /** Floats from this magnitude on are multiples of the least normal one, and so are their sums. */
    private static final float LEAST_SAFE = 0x1p-103f;

    private ScreenedSum() {}

    static boolean suits(Launcher on, ElementType<?> type, DeviceArray in, DeviceArray out) {
        return Flushing.savesGuards(on, type) && in.length() >= LONG_LINE && !in.overlaps(out);
    }

    static <T extends Number> void run(
            Launcher on, ElementType<T> type, DeviceArray in, DeviceArray out, T identity, boolean inclusive) {
        Monoid<T> flushing = new Monoid<>(type, identity, (a, b) -> Flushing.plus(type, a, b));
        ScanKernel.scan(
                on.overwriting(Arguments.line(out)),
                flushing,
                in.length(),
                (index, _) -> type.cast(nanIfTiny(type.load(in, index).floatValue())),
                ArrayScan.sink(flushing, out, inclusive),
                false);
        Monoid<T> exact = new Monoid<>(type, identity, type::plus);
        ScanKernel.scanRarely(
                on,
                () -> Float.isNaN(type.load(out, out.length() - 1).floatValue()),
                exact,
                in.length(),
                (index, _) -> type.load(in, index),
                ArrayScan.sink(exact, out, inclusive));
    }

    private static float nanIfTiny(float value) {
        int doubled = Float.floatToRawIntBits(value) << 1;
        return Integer.compareUnsigned(doubled - 1, Float.floatToRawIntBits(LEAST_SAFE) << 1) < 0 ? Float.NaN : value;
    }
}
