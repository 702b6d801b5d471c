package dev.sugarcube.kernels.product.quantized;

import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;

/** Multiplies in floats, a weight at a time. */
record FloatRuns(BlockFormat format) implements VectorRuns {
    /** So many sums do not wait for each other. */
    private static final int CHAINS = 4;

    @Override
    public int words() {
        return BlockFormat.RUN;
    }

    @Override
    public void prepare(float[] values, Registers<Integer> run) {
        for (@Unroll int i = 0; i < BlockFormat.RUN; i++) {
            run.set(i, Float.floatToRawIntBits(values[i]));
        }
    }

    @Override
    public float dot(Registers<Integer> run, Registers<Integer> weights, float sum) {
        Registers<Float> decoded = format.weights(weights);
        Registers<Float> sums = Registers.generate(CHAINS, _ -> 0f);
        for (@Unroll int i = 0; i < BlockFormat.RUN; i++) {
            sums.set(i % CHAINS, Math.fma(decoded.get(i), Float.intBitsToFloat(run.get(i)), sums.get(i % CHAINS)));
        }
        return sum + sums.fold((a, b) -> a + b);
    }
}
