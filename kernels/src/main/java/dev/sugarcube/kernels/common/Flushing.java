package dev.sugarcube.kernels.common;

import dev.sugarcube.DeviceFeature;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.FloatType;
import dev.sugarcube.kernels.types.RealType;

/** Arithmetic for steps in which a subnormal cannot matter. The compiler knows this class, and gives it no guard against flushing. */
public final class Flushing {
    private Flushing() {}

    /** Whether other sums and products of the type are likely to get guards, so that a kernel gains by testing its inputs itself. */
    public static boolean savesGuards(Launcher on, ElementType<?> type) {
        return type instanceof FloatType && !on.device().info().has(DeviceFeature.STRICT_FLOATS);
    }

    public static <T extends Number> T plus(ElementType<T> type, T a, T b) {
        return type.plus(a, b);
    }

    public static <T extends Number> T minus(RealType<T> type, T a, T b) {
        return type.minus(a, b);
    }

    public static <T extends Number> T times(RealType<T> type, T a, T b) {
        return type.times(a, b);
    }

    public static <T extends Number> T square(RealType<T> type, T a) {
        return type.times(a, a);
    }

    public static <T extends Number> Monoid<T> sum(ElementType<T> type) {
        return new Monoid<>(type, type.zero(), (a, b) -> plus(type, a, b));
    }
}
