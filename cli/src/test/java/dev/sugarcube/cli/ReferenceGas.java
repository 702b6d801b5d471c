package dev.sugarcube.cli;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The gas of the Particles example in plain Java, with doubles and without a grid. */
final class ReferenceGas {
    private static final double STIFFNESS = 400;
    private static final double DT = 0.01;

    private ReferenceGas() {}

    /** The mean and the deviation of the light discs' energies, and then those of the heavy ones. */
    static double[] energiesAfter(int perRow, int steps) {
        int n = perRow * perRow;
        double[][] at = new double[n][];
        double[][] speed = new double[n][];
        Random random = new Random(42);
        for (int i = 0; i < n; i++) {
            double angle = random.nextDouble(2 * Math.PI);
            int row = i / perRow;
            at[i] = new double[] {1.5 * (i % perRow + 0.5), 1.5 * (row + 0.5)};
            speed[i] = new double[] {2 * Math.cos(angle), 2 * Math.sin(angle)};
        }
        for (int step = 0; step < steps; step++) {
            for (int i = 0; i < n; i++) {
                for (int axis = 0; axis < 2; axis++) {
                    speed[i][axis] += force(at, i, axis, Math.ceil(1.5 * perRow)) * DT / massOf(i);
                }
            }
            for (int i = 0; i < n; i++) {
                at[i][0] += speed[i][0] * DT;
                at[i][1] += speed[i][1] * DT;
            }
        }
        return IntStream.range(0, 2)
                .boxed()
                .flatMapToDouble(kind -> meanAndDeviation(IntStream.iterate(kind, i -> i < n, i -> i + 2)
                        .mapToDouble(i -> massOf(i) * Math.pow(Math.hypot(speed[i][0], speed[i][1]), 2) / 2)
                        .toArray()))
                .toArray();
    }

    private static double massOf(int disc) {
        return disc % 2 == 0 ? 1 : 4;
    }

    private static double force(double[][] at, int disc, int axis, double side) {
        double[] own = at[disc];
        double overlap = Math.clamp(own[axis], 0, side) - own[axis];
        for (double[] other : at) {
            double distance = Math.hypot(own[0] - other[0], own[1] - other[1]);
            overlap += distance > 0 && distance < 1 ? (own[axis] - other[axis]) * (1 - distance) / distance : 0;
        }
        return STIFFNESS * overlap;
    }

    private static DoubleStream meanAndDeviation(double[] values) {
        double mean = Arrays.stream(values).average().orElseThrow();
        double variance = Arrays.stream(values)
                .map(v -> (v - mean) * (v - mean))
                .average()
                .orElseThrow();
        return DoubleStream.of(mean, Math.sqrt(variance));
    }
}
