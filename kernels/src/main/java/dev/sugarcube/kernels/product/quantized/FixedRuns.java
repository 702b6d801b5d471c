package dev.sugarcube.kernels.product.quantized;

import dev.sugarcube.ByteMath;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;

/**
 * Multiplies four weights at a time, by dot products of bytes. The values become integers of three bytes, in units of 2^-21 of
 * the largest one's leading bit, and each byte makes a plane. Their sums are exact.
 */
record FixedRuns(BlockFormat format) implements VectorRuns {
    private static final int PLANES = 3;
    private static final int FRACTION_BITS = Float.PRECISION - 1;
    private static final int KEPT_BITS = 21;
    private static final int NOT_FINITE = 0xFF;

    /** Adding it rounds a number below 2^22 to an integer, which the low bits then hold. */
    private static final float ROUNDER = 0x1.8p23f;

    /** After the planes come the unit, which is a NaN if any value is not finite, and the integers' sum for each scale. */
    private static final int UNIT = PLANES * BlockFormat.QUADS;

    private static final int TOTALS = UNIT + 1;

    @Override
    public int words() {
        return UNIT + 4;
    }

    @Override
    public void prepare(float[] values, Registers<Integer> run) {
        int bits = 0;
        for (@Unroll int i = 0; i < BlockFormat.RUN; i++) {
            bits = Math.max(bits, Float.floatToRawIntBits(values[i]) & Integer.MAX_VALUE);
        }
        int exponent = Math.max(bits >> FRACTION_BITS, KEPT_BITS + 1);
        float power = Float.intBitsToFloat((exponent - KEPT_BITS) << FRACTION_BITS);
        run.set(UNIT, Float.floatToRawIntBits(exponent == NOT_FINITE ? Float.NaN : power));
        float inverse = Float.intBitsToFloat((2 * Float.MAX_EXPONENT + KEPT_BITS - exponent) << FRACTION_BITS);
        for (@Unroll int quad = 0; quad < BlockFormat.QUADS; quad++) {
            int a = round(values[4 * quad], inverse);
            int b = round(values[4 * quad + 1], inverse);
            int c = round(values[4 * quad + 2], inverse);
            int d = round(values[4 * quad + 3], inverse);
            int total = TOTALS + quad * format.scales() / BlockFormat.QUADS;
            run.set(total, run.get(total) + a + b + c + d);
            int even = (a & 0xFFFF) | c << 16;
            int odd = (b & 0xFFFF) | d << 16;
            run.set(PLANES * quad, (even & 0x00FF00FF) | (odd << 8 & 0xFF00FF00));
            run.set(PLANES * quad + 1, (even >>> 8 & 0x00FF00FF) | (odd & 0xFF00FF00));
            run.set(PLANES * quad + 2, ByteMath.pack(a >> 16, b >> 16, c >> 16, d >> 16));
        }
    }

    private static int round(float value, float inverse) {
        return Float.floatToRawIntBits(Math.fma(value, inverse, ROUNDER)) - Float.floatToRawIntBits(ROUNDER);
    }

    @Override
    public float dot(Registers<Integer> run, Registers<Integer> words, float sum) {
        int quads = BlockFormat.QUADS / format.scales();
        float scaled = 0;
        for (@Unroll int part = 0; part < format.scales(); part++) {
            int low = -format.zero() * (run.get(TOTALS + part) & 0xFFFF);
            int middle = 0;
            int high = -format.zero() * (run.get(TOTALS + part) >> 16);
            for (@Unroll int quad = part * quads; quad < (part + 1) * quads; quad++) {
                int weights = format.quad(words, quad);
                low = ByteMath.dotMixed(weights, run.get(PLANES * quad), low);
                middle = ByteMath.dotMixed(weights, run.get(PLANES * quad + 1), middle);
                high = ByteMath.dot(weights, run.get(PLANES * quad + 2), high);
            }
            float product = Math.fma((float) high, 0x1p16f, (float) (low + (middle << Byte.SIZE)));
            float scale = format.scale(words, part);
            scaled = part == 0 ? product * scale : Math.fma(product, scale, scaled);
        }
        if (format.hasMinimum()) {
            scaled = Math.fma(format.minimum(words), (float) -run.get(TOTALS), scaled);
        }
        return Math.fma(scaled, Float.intBitsToFloat(run.get(UNIT)), sum);
    }
}
