package dev.sugarcube.cli;

import java.util.function.IntBinaryOperator;

/** The filter of the Edges example in plain Java: whole two-dimensional convolutions, in double. */
final class ReferenceEdges {
    /** Brightness from 0 to 1. */
    interface Scene {
        double at(int x, int y);
    }

    private ReferenceEdges() {}

    /** The grey level of the edges at each (x, y). */
    static IntBinaryOperator of(int width, int height, Scene scene) {
        double[] gaussian = {1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};
        double[] smooth = {1, 2, 1};
        double[] slope = {-1, 0, 1};
        Scene blurred = convolve(width, height, scene, gaussian, gaussian);
        Scene dx = convolve(width, height, blurred, slope, smooth);
        Scene dy = convolve(width, height, blurred, smooth, slope);
        return (x, y) -> (int) Math.round(255 * Math.min(1, Math.hypot(dx.at(x, y), dy.at(x, y))));
    }

    private static Scene convolve(int width, int height, Scene scene, double[] across, double[] down) {
        int radius = across.length / 2;
        return (x, y) -> {
            double sum = 0;
            for (int j = -radius; j <= radius; j++) {
                for (int i = -radius; i <= radius; i++) {
                    double value =
                            scene.at(Math.clamp((long) x + i, 0, width - 1), Math.clamp((long) y + j, 0, height - 1));
                    sum += across[radius + i] * down[radius + j] * value;
                }
            }
            return sum;
        };
    }
}
