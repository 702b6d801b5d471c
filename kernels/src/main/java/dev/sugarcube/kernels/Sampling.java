package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.sort.RankedDraw;
import dev.sugarcube.kernels.types.RealType;
import java.util.Arrays;
import java.util.Objects;

/**
 * Draws a position from each row of probabilities, among the likeliest ones.
 *
 * {@snippet :
 * Softmax.along(gpu, logits, probabilities, 1);
 * Sampling.draw(gpu, probabilities, tokens, 50, 0.9, seed, step);
 * }
 *
 * <p>A row is a line along the last axis, and need not add up to 1. It is first cut to its {@code k} largest
 * probabilities, as by {@link TopK}. Of those, the fewest largest are kept that have at least the share {@code p} of their
 * sum. One of these is then drawn, in proportion to its probability.
 *
 * <p>Row {@code r} takes block {@code r} of {@link Philox}. Sums are exact, in units of at most 2^-30 of the row's largest
 * probability, so every device draws the same. A row with a negative number, a NaN, an infinity or only zeros is a fault
 * that names the row.
 */
public final class Sampling {
    private Sampling() {}

    /**
     * Draws with a fixed stream, so a graph repeats its draws.
     *
     * @param probabilities of any floating-point type
     * @param drawn ints or longs; gets a position for each row, in row-major order
     * @param k at least 1; a row's length or more cuts nothing
     * @param p above 0 and at most 1, which cuts nothing
     * @param stream picks one of the seed's independent sequences
     */
    public static void draw(
            Launcher on, Tensor<?> probabilities, DeviceArray drawn, int k, double p, long seed, long stream) {
        draw(on, probabilities, drawn, k, p, row -> bits(seed, stream, row));
    }

    /**
     * Like {@link #draw(Launcher, Tensor, DeviceArray, int, double, long, long)}, with a stream that can change between
     * replays.
     */
    public static void draw(
            Launcher on, Tensor<?> probabilities, DeviceArray drawn, int k, double p, long seed, IntParam stream) {
        Objects.requireNonNull(stream, "stream");
        draw(on, probabilities, drawn, k, p, row -> bits(seed, stream.get(), row));
    }

    private static long bits(long seed, long stream, int row) {
        return Philox.joined(Philox.bits(seed, stream, row), 0);
    }

    private static void draw(
            Launcher on, Tensor<?> probabilities, DeviceArray drawn, int k, double p, RankedDraw.Bits random) {
        Arguments arguments = new Arguments("Sampling.draw");
        RealType<?> type = arguments.requireReal("probabilities", probabilities.array());
        int axis = Math.max(probabilities.layout().rank() - 1, 0);
        arguments.requireAxis("probabilities", probabilities.layout(), axis);
        int[] shape = Arguments.shape(probabilities);
        Layout rows = Layout.of(Arrays.copyOf(shape, axis));
        String described = "probabilities has shape " + Arguments.describe(probabilities);
        arguments.requireIndices("drawn", drawn);
        arguments.requireLength("drawn", drawn, rows.elementCount(), described);
        if (k < 1) {
            throw arguments.refusal("k is " + k, "pass at least 1, or the length of a row to keep all");
        }
        if (!(p > 0 && p <= 1)) {
            throw arguments.refusal("p is " + p, "pass a share above 0 and up to 1, which keeps all");
        }
        if (drawn.length() == 0) {
            return;
        }
        if (shape[axis] == 0) {
            throw arguments.refusal(described + ", so there is nothing to draw", "give each row at least one element");
        }
        shape[axis] = Math.min(k, shape[axis]);
        Layout kept = Layout.of(shape);
        try (Scratch scratch = new Scratch(on)) {
            DeviceArray least = scratch.array(type, drawn.length());
            DeviceArray ranked = scratch.array(type, kept.elementCount());
            IntArray positions = scratch.ints(kept.elementCount());
            Reduce.min(on, probabilities, Tensor.of(least, rows), axis);
            TopK.largest(
                    on,
                    Tensor.<DeviceArray>of(probabilities.array(), probabilities.layout()),
                    Tensor.of(ranked, kept),
                    Tensor.of(positions, kept),
                    axis);
            new RankedDraw<>(type, ranked, shape[axis], least, scratch.longs(kept.elementCount()))
                    .run(on, p, random, positions, drawn);
        }
    }
}
