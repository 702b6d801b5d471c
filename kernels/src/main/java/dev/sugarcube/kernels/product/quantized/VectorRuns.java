package dev.sugarcube.kernels.product.quantized;

import dev.sugarcube.kernels.common.Registers;

/** Multiplies runs of weights by runs of a vector, which it first brings into a form that suits the device. */
public sealed interface VectorRuns permits FloatRuns, FixedRuns {
    static VectorRuns of(BlockFormat format, boolean usesByteDots) {
        return usesByteDots ? new FixedRuns(format) : new FloatRuns(format);
    }

    /** How many a prepared run takes, which is a multiple of four. */
    int words();

    /** The run starts as zeros. */
    void prepare(float[] values, Registers<Integer> run);

    /** Returns {@code sum} plus the dot product of a prepared run with the weights that were loaded as some words. */
    float dot(Registers<Integer> run, Registers<Integer> weights, float sum);
}
