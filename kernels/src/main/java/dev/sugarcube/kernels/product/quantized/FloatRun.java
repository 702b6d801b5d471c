package dev.sugarcube.kernels.product.quantized;

import dev.sugarcube.Unroll;

/** Multiplies in floats, a weight at a time. */
final class FloatRun implements VectorRun {
    /** So many sums do not wait for each other. */
    private static final int CHAINS = 4;

    private final BlockFormat format;
    private final float[] values;

    FloatRun(BlockFormat format, float[] values) {
        this.format = format;
        this.values = values;
    }

    @Override
    public float dot(int[] words, float sum) {
        float[] sums = new float[CHAINS];
        for (@Unroll int i = 0; i < BlockFormat.RUN; i++) {
            sums[i % CHAINS] = Math.fma(format.weight(words, i), values[i], sums[i % CHAINS]);
        }
        return sum + ((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
}
