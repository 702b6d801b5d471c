package dev.sugarcube.kernels;

import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.convolution.Resampling;

/**
 * Resizes images to the shape of the output, as PyTorch's {@code interpolate} does when it is given a size. The tensors have
 * the axes and the types of a {@link Convolution}'s, and must not overlap.
 *
 * <p>Each method tells where a coordinate {@code c} of an axis that goes from {@code m} to {@code n} elements lies in the
 * input. That is computed exactly.
 */
public final class Resize {
    private static final Arguments NEAREST = new Arguments("Resize.nearest");
    private static final Arguments NEAREST_EXACT = new Arguments("Resize.nearestExact");
    private static final Arguments LINEAR = new Arguments("Resize.linear");
    private static final Arguments LINEAR_ALIGNED = new Arguments("Resize.linearAligned");

    private Resize() {}

    /** Copies the element at {@code floor(c * m / n)}, as the mode {@code nearest} does. */
    public static void nearest(Launcher on, Tensor<?> in, Tensor<?> out) {
        Resampling.NEAREST.run(on, NEAREST, in, out);
    }

    /** Copies the element at {@code floor((c + 0.5) * m / n)}, as the mode {@code nearest-exact} does. */
    public static void nearestExact(Launcher on, Tensor<?> in, Tensor<?> out) {
        Resampling.NEAREST_EXACT.run(on, NEAREST_EXACT, in, out);
    }

    /**
     * Interpolates at {@code (c + 0.5) * m / n - 0.5}, or at the edge if that lies outside, as the modes {@code linear},
     * {@code bilinear} and {@code trilinear} do. There is no antialiasing.
     */
    public static void linear(Launcher on, Tensor<?> in, Tensor<?> out) {
        Resampling.LINEAR.run(on, LINEAR, in, out);
    }

    /** Interpolates at {@code c * (m - 1) / (n - 1)}, as {@code align_corners} does, so the corners keep their values. */
    public static void linearAligned(Launcher on, Tensor<?> in, Tensor<?> out) {
        Resampling.LINEAR_ALIGNED.run(on, LINEAR_ALIGNED, in, out);
    }
}
