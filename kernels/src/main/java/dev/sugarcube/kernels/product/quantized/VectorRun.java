package dev.sugarcube.kernels.product.quantized;

/** A run of a vector in an item's registers, ready to meet that run of many rows of weights. */
public sealed interface VectorRun permits FloatRun, FixedRun {
    /** Returns {@code sum} plus the dot product with the weights that were loaded as these words. */
    float dot(int[] words, float sum);

    static VectorRun of(BlockFormat format, float[] values, boolean usesByteDots) {
        return usesByteDots ? new FixedRun(format, values) : new FloatRun(format, values);
    }
}
