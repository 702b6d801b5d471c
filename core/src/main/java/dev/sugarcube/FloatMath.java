package dev.sugarcube;

import dev.sugarcube.routines.math.ErrorFunction;
import dev.sugarcube.routines.math.Exponentials;
import dev.sugarcube.routines.math.InverseTrigonometry;
import dev.sugarcube.routines.math.Logarithms;
import dev.sugarcube.routines.math.Power;
import dev.sugarcube.routines.math.Roots;
import dev.sugarcube.routines.math.Trigonometry;
import java.util.function.Supplier;

/**
 * The functions of {@link Math} for {@code float}, and a few more, for use in kernels and on the host alike.
 *
 * {@snippet :
 * gpu.forEach(n, i -> y[i] = 0.5f * x[i] * (1 + FloatMath.erf(x[i] * 0.70710678f)));
 * }
 *
 * <p>They need no casts, and run on GPUs where {@code double} is slow or missing. In a kernel, {@code (float)
 * Math.exp(x)} of a float {@code x} means {@code FloatMath.exp(x)}, and likewise for the others.
 *
 * <p><b>Accuracy.</b> Each method states how far its result can be from the true value, for any argument, in units in
 * the last place ({@linkplain Math#ulp(float) ulp}). NaN, infinities, signed zeros and arguments outside a function's
 * domain give what the method of the same name in {@link Math} gives. Unlike those, these methods are not promised to
 * be monotonic.
 *
 * <p><b>Reproducibility.</b> The methods use only correctly rounded operations, so they give the same bits on the host
 * and on every device, unless fast math is on. Another release may give other bits within the same bounds.
 *
 * <p>The methods keep no state, and any thread may call them.
 */
public final class FloatMath {
    private FloatMath() {}

    /**
     * Runs some code with Java's results, even in a launch with {@linkplain Launcher#fastMath fast math}. A library can call its
     * users' lambdas in this way. Such a launch may still flush subnormals there, and fuse a product that the code returns.
     */
    public static <T> T exactly(Supplier<T> code) {
        return code.get();
    }

    /**
     * Returns <i>e</i> raised to the power {@code x}, within 1 ulp. {@code exp(0)} is exactly 1.
     *
     * @see Math#exp(double)
     */
    public static float exp(float x) {
        return Exponentials.exp(x);
    }

    /**
     * Returns {@code exp(x) - 1} within 1.5 ulp, even near zero, where the subtraction would cancel.
     *
     * @see Math#expm1(double)
     */
    public static float expm1(float x) {
        return Exponentials.expm1(x);
    }

    /**
     * Returns the natural logarithm, within 1 ulp. {@code log(1)} is exactly 0.
     *
     * @see Math#log(double)
     */
    public static float log(float x) {
        return Logarithms.log(x);
    }

    /**
     * Returns the base 10 logarithm, within 1.5 ulp. The float nearest to 10<sup>n</sup>, if it is normal, gives
     * exactly <i>n</i>.
     *
     * @see Math#log10(double)
     */
    public static float log10(float x) {
        return Logarithms.log10(x);
    }

    /**
     * Returns {@code log(1 + x)} within 2 ulp, even near zero, where the addition would lose {@code x}.
     *
     * @see Math#log1p(double)
     */
    public static float log1p(float x) {
        return Logarithms.log1p(x);
    }

    /**
     * Returns {@code x} raised to the power {@code y}, within 1 ulp. A result that a float can hold is exact, and
     * {@code pow(x, 2)} is {@code x * x}.
     *
     * @see Math#pow(double, double)
     */
    public static float pow(float x, float y) {
        return Power.pow(x, y);
    }

    /**
     * Returns the square root, correctly rounded.
     *
     * @see Math#sqrt(double)
     */
    public static float sqrt(float x) {
        return (float) Math.sqrt(x);
    }

    /**
     * Returns {@code 1 / sqrt(x)} within 1 ulp, and exactly for powers of four. A zero gives the infinity of its sign,
     * positive infinity gives zero, and a negative number gives NaN.
     */
    public static float rsqrt(float x) {
        return Roots.rsqrt(x);
    }

    /**
     * Returns the cube root, within 1 ulp. The root of a perfect cube is exact.
     *
     * @see Math#cbrt(double)
     */
    public static float cbrt(float x) {
        return Roots.cbrt(x);
    }

    /**
     * Returns {@code sqrt(x * x + y * y)} within 1 ulp, with no overflow or underflow on the way. A result that a float
     * can hold is exact.
     *
     * @see Math#hypot(double, double)
     */
    public static float hypot(float x, float y) {
        return Roots.hypot(x, y);
    }

    /**
     * Returns the sine of an angle in radians, within 2 ulp however large the angle. Angles of magnitude 2<sup>17</sup>
     * or more take longer.
     *
     * @see Math#sin(double)
     */
    public static float sin(float x) {
        return Trigonometry.sin(x);
    }

    /**
     * Returns the cosine of an angle in radians, within 2 ulp however large the angle. Angles of magnitude
     * 2<sup>17</sup> or more take longer.
     *
     * @see Math#cos(double)
     */
    public static float cos(float x) {
        return Trigonometry.cos(x);
    }

    /**
     * Returns the tangent of an angle in radians, within 1.5 ulp however large the angle. Angles of magnitude
     * 2<sup>17</sup> or more take longer.
     *
     * @see Math#tan(double)
     */
    public static float tan(float x) {
        return Trigonometry.tan(x);
    }

    /**
     * Returns the arc sine, from -&pi;/2 to &pi;/2, within 1.5 ulp.
     *
     * @see Math#asin(double)
     */
    public static float asin(float x) {
        return InverseTrigonometry.asin(x);
    }

    /**
     * Returns the arc cosine, from 0 to &pi;, within 1.5 ulp.
     *
     * @see Math#acos(double)
     */
    public static float acos(float x) {
        return InverseTrigonometry.acos(x);
    }

    /**
     * Returns the arc tangent, from -&pi;/2 to &pi;/2, within 1.5 ulp.
     *
     * @see Math#atan(double)
     */
    public static float atan(float x) {
        return InverseTrigonometry.atan(x);
    }

    /**
     * Returns the angle of the point ({@code x}, {@code y}), from -&pi; to &pi;, within 2 ulp.
     *
     * @see Math#atan2(double, double)
     */
    public static float atan2(float y, float x) {
        return InverseTrigonometry.atan2(y, x);
    }

    /**
     * Returns the hyperbolic sine, within 2 ulp.
     *
     * @see Math#sinh(double)
     */
    public static float sinh(float x) {
        return Exponentials.sinh(x);
    }

    /**
     * Returns the hyperbolic cosine, within 2 ulp.
     *
     * @see Math#cosh(double)
     */
    public static float cosh(float x) {
        return Exponentials.cosh(x);
    }

    /**
     * Returns the hyperbolic tangent, within 1.5 ulp. Its magnitude never exceeds 1.
     *
     * @see Math#tanh(double)
     */
    public static float tanh(float x) {
        return Exponentials.tanh(x);
    }

    /**
     * Returns the error function, the integral of {@code 2 / sqrt(PI) * exp(-t * t)} from 0 to {@code x}, within 1.5
     * ulp. Its magnitude never exceeds 1. A zero or NaN gives itself, and an infinity gives 1 with its sign.
     */
    public static float erf(float x) {
        return ErrorFunction.erf(x);
    }

    /**
     * Returns the greatest whole number that is not above {@code x}, exactly.
     *
     * @see Math#floor(double)
     */
    public static float floor(float x) {
        return (float) Math.floor(x);
    }

    /**
     * Returns the least whole number that is not below {@code x}, exactly.
     *
     * @see Math#ceil(double)
     */
    public static float ceil(float x) {
        return (float) Math.ceil(x);
    }

    /**
     * Returns the nearest whole number, exactly. A tie goes to the even one.
     *
     * @see Math#rint(double)
     */
    public static float rint(float x) {
        return (float) Math.rint(x);
    }
}
