package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.FloatBits.BIAS;
import static dev.sugarcube.routines.math.FloatBits.INFINITY;
import static dev.sugarcube.routines.math.FloatBits.MIN_NORMAL;
import static dev.sugarcube.routines.math.FloatBits.bits;
import static dev.sugarcube.routines.math.FloatBits.fromBits;
import static dev.sugarcube.routines.math.FloatBits.inRange;
import static dev.sugarcube.routines.math.FloatBits.isPositiveFinite;
import static dev.sugarcube.routines.math.FloatBits.magnitude;
import static dev.sugarcube.routines.math.FloatBits.normalize;
import static dev.sugarcube.routines.math.FloatBits.scale;
import static dev.sugarcube.routines.math.FloatBits.scaleNormal;
import static java.lang.Math.fma;

/** Roots. The first guesses divide a float's bits, which are nearly a linear function of its logarithm. */
public final class Roots {
    private Roots() {}

    public static float rsqrt(float x) {
        int normal = bits(x);
        int exponentCorrection = 0;
        if (!inRange(normal, MIN_NORMAL, INFINITY)) {
            if (magnitude(x) == 0 || normal == INFINITY) {
                return fromBits(normal ^ INFINITY);
            }
            if (!isPositiveFinite(normal)) {
                return Float.NaN;
            }
            normal = normalize(normal) + (24 << 23);
            exponentCorrection = 12;
        }
        float a = fromBits(normal);
        // This guess confines a y^2 to [3/4, 27/32], where a line gives 10 bits. A cubic step triples them.
        float y = fromBits(0x5f20_0000 - (normal >> 1));
        y *= fma(a * y * y, -0x1.686c5ap-1f, 0x1.ae91e4p0f);
        float root = a * y;
        float error = fma(-fma(a, y, -root), y, fma(-root, y, 1));
        return scaleNormal(fma(y * error, fma(error, 0.375f, 0.5f), y), exponentCorrection);
    }

    public static float cbrt(float x) {
        if (!isPositiveFinite(magnitude(x))) {
            return x;
        }
        int normal = normalize(magnitude(x));
        // The offset keeps the dividend positive, so that the quotient rounds down and a lies in [1, 8).
        int exponent = ((normal >> 23) - BIAS + 150) / 3 - 50;
        float a = fromBits(normal - ((3 * exponent) << 23));

        // The inverse root needs no division: a guess, then the series of (1 - error)^(-1/3).
        float inverse = fromBits(0x54a2_0000 - bits(a) / 3);
        float error = fma(-a * inverse, inverse * inverse, 1);
        inverse = fma(inverse * error, fma(fma(14f / 81, error, 2f / 9), error, 1f / 3), inverse);

        float inverseSquare = inverse * inverse;
        float root = a * inverseSquare;
        float square = root * root;
        float rest = fma(-fma(root, root, -square), root, fma(-square, root, a));
        return Math.copySign(scaleNormal(fma(rest, inverseSquare * (1f / 3), root), exponent), x);
    }

    public static float hypot(float x, float y) {
        int larger = Math.max(magnitude(x), magnitude(y));
        int smaller = Math.min(magnitude(x), magnitude(y));
        if (smaller == 0 || larger >= INFINITY || larger - smaller > (14 << 23)) {
            // In Java an infinity outranks a NaN.
            return fromBits(smaller == INFINITY ? INFINITY : larger);
        }
        int exponent = (normalize(larger) >> 23) - BIAS;
        float a = fromBits(normalize(larger) - (exponent << 23));
        float b = fromBits(normalize(smaller) - (exponent << 23));

        // With the sum of squares rounded only once, a length that a float can hold comes out exactly.
        float squareA = a * a;
        float squareB = b * b;
        float sum = squareA + squareB;
        float sumLow = (squareA - sum + squareB) + (fma(a, a, -squareA) + fma(b, b, -squareB));
        return scale((float) Math.sqrt(sum + sumLow), exponent);
    }
}
