package dev.sugarcube.bench.peers;

import java.util.Arrays;

/** The one way that both sides are timed: the wall clock over back-to-back launches and a single wait. */
public record Timing(int launches, int warmUpRounds, int rounds) {
    public static final Timing LONG_KERNELS = new Timing(50, 3, 7);

    /** A launch, and what waits until all launches have finished. */
    public record Work(Runnable launch, Runnable sync) {
        private double timeRound(int launches) {
            sync.run();
            long start = System.nanoTime();
            for (int i = 0; i < launches; i++) {
                launch.run();
            }
            sync.run();
            return (System.nanoTime() - start) / 1e9 / launches;
        }
    }

    /** The median seconds per launch of each work. They take turns, so a busy spell on the machine slows all alike. */
    public double[] secondsPerLaunch(Work... works) {
        double[][] seconds = new double[works.length][rounds];
        for (int round = -warmUpRounds; round < rounds; round++) {
            for (int i = 0; i < works.length; i++) {
                double took = works[i].timeRound(launches);
                if (round >= 0) {
                    seconds[i][round] = took;
                }
            }
        }
        return Arrays.stream(seconds).mapToDouble(Timing::median).toArray();
    }

    /** How often {@link #secondsPerLaunch} launches each work. */
    public int launchesInAll() {
        return launches * (warmUpRounds + rounds);
    }

    public static double median(double[] values) {
        double[] sorted = Arrays.stream(values).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
