package dev.sugarcube.kernels.product.quantized;

import dev.sugarcube.Unroll;

/** Multiplies in floats, a weight at a time. */
record FloatRuns(BlockFormat format) implements VectorRuns {
    /** So many sums do not wait for each other. */
    private static final int CHAINS = 4;

    @Override
    public int words() {
        return BlockFormat.RUN;
    }

    @Override
    public void prepare(float[] values, int[] run) {
        for (@Unroll int i = 0; i < BlockFormat.RUN; i++) {
            run[i] = Float.floatToRawIntBits(values[i]);
        }
    }

    @Override
    public float dot(int[] run, int[] weights, float sum) {
        float[] sums = new float[CHAINS];
        for (@Unroll int i = 0; i < BlockFormat.RUN; i++) {
            sums[i % CHAINS] = Math.fma(format.weight(weights, i), Float.intBitsToFloat(run[i]), sums[i % CHAINS]);
        }
        return sum + ((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
}
