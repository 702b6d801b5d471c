package dev.sugarcube.routines.math;

/** The functions under fast math, from a GPU's own instructions. They take normal numbers and zeros in their domain. */
public final class Approximations {
    private static final float LOG2_E = 0x1.715476p0f;
    private static final float LOG10_2 = 0x1.344136p-2f;
    private static final float TAU = (float) Math.TAU;

    private Approximations() {}

    public static float exp(float x) {
        return Hardware.exp2(x * LOG2_E);
    }

    public static float log(float x) {
        return Hardware.log2(x) * Exponentials.LN2;
    }

    public static float log10(float x) {
        return Hardware.log2(x) * LOG10_2;
    }

    public static float pow(float x, float y) {
        float magnitude = x != 0 ? Hardware.exp2(y * Hardware.log2(Math.abs(x))) : y == 0 ? 1 : 0;
        float half = 0.5f * y;
        return x < 0 && (float) Math.floor(half) != half ? -magnitude : magnitude;
    }

    public static float hypot(float x, float y) {
        return Hardware.sqrt(Hardware.multiplyAdd(x, x, y * y));
    }

    public static float sin(float x) {
        return Hardware.sin(withinHalfTurn(x));
    }

    public static float cos(float x) {
        return Hardware.cos(withinHalfTurn(x));
    }

    public static float tan(float x) {
        return Hardware.divide(sin(x), cos(x));
    }

    public static float tanh(float x) {
        return 1 - Hardware.divide(2, Hardware.exp2(Hardware.min(x, 10) * (2 * LOG2_E)) + 1);
    }

    /** No specification says anything of a larger angle. */
    private static float withinHalfTurn(float x) {
        return Hardware.multiplyAdd((float) Math.rint(x * (1 / TAU)), -TAU, x);
    }
}
