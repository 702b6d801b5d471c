package dev.sugarcube.kernels;

import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.convolution.Pool;
import dev.sugarcube.kernels.convolution.Sliding;
import org.jspecify.annotations.Nullable;

/**
 * Max and average pooling, with PyTorch's conventions. The tensors have the axes and the types of a {@link Convolution}'s,
 * and must not overlap.
 *
 * {@snippet :
 * Pooling.max(gpu, in, out, Pooling.window(3).withStride(2).withPadding(1));
 * }
 */
public final class Pooling {
    /**
     * A window's size, and how it slides. It is immutable. Each method that takes numbers takes one for each spatial axis,
     * or one for all.
     */
    public static final class Window {
        private final Pool pool;

        private Window(Pool pool) {
            this.pool = pool;
        }

        private Window with(Sliding sliding) {
            return new Window(new Pool(pool.size(), sliding, pool.countsPadding()));
        }

        /** Sets the distance between windows, which is otherwise their size. */
        public Window withStride(int... stride) {
            return with(pool.sliding().withStride(WINDOW, stride));
        }

        /** Pads both ends of each axis, by at most half the window. */
        public Window withPadding(int... padding) {
            return with(pool.sliding().withPadding(WINDOW, padding, padding));
        }

        /** Sets the distance between a window's elements, which is otherwise 1. */
        public Window withDilation(int... dilation) {
            return with(pool.sliding().withDilation(WINDOW, dilation));
        }

        /** Rounds the output's sizes up: a last window may reach beyond the padding, if it starts before that. */
        public Window withCeilMode() {
            return with(pool.sliding().roundingUp());
        }

        /** Lets an average count only the input's elements. Otherwise the padding counts as zeros. */
        public Window excludingPadding() {
            return new Window(new Pool(pool.size(), pool.sliding(), false));
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Window window && pool.equals(window.pool);
        }

        @Override
        public int hashCode() {
            return pool.hashCode();
        }

        @Override
        public String toString() {
            return pool.toString();
        }
    }

    private static final Arguments WINDOW = new Arguments("Pooling.window");
    private static final Arguments OUTPUT_SHAPE = new Arguments("Pooling.outputShape");
    private static final Arguments MAX = new Arguments("Pooling.max");
    private static final Arguments AVERAGE = new Arguments("Pooling.average");

    private Pooling() {}

    /**
     * Windows that lie side by side, without padding.
     *
     * @param size a number for each spatial axis, or one for all
     */
    public static Window window(int... size) {
        return new Window(
                new Pool(Sliding.numbers(WINDOW, "size", 1, size), Sliding.DEFAULT.withStride(WINDOW, size), true));
    }

    /** The shape that the output must have. An axis that is too short for one window gets the size zero. */
    public static int[] outputShape(Layout in, Window window) {
        return window.pool.outputShape(OUTPUT_SHAPE, in);
    }

    /** Stores the greatest element of each window, or a NaN if it has one. The padding counts as negative infinity. */
    public static void max(Launcher on, Tensor<?> in, Tensor<?> out, Window window) {
        window.pool.run(on, MAX, in, out, false);
    }

    /** Stores the mean of each window. What lies beyond the padding never counts. */
    public static void average(Launcher on, Tensor<?> in, Tensor<?> out, Window window) {
        window.pool.run(on, AVERAGE, in, out, true);
    }
}
