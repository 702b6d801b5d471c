package dev.sugarcube.bench;

import dev.sugarcube.FloatArray;
import java.util.List;

/** Scattered elements of each output of a {@link Workload}, since plain Java would take minutes over all of them. */
record Samples(List<float[]> outputs) {
    static final int COUNT = 1024;

    /** The first sample is the last element. */
    static int indexOf(int sample, int length) {
        return (int) (length - 1 - sample * 2654435761L % length);
    }

    static Samples of(List<FloatArray> outputs) {
        return new Samples(outputs.stream().map(output -> of(output.toArray())).toList());
    }

    private static float[] of(float[] all) {
        float[] samples = new float[COUNT];
        for (int k = 0; k < COUNT; k++) {
            samples[k] = all[indexOf(k, all.length)];
        }
        return samples;
    }

    /** Throws unless these are plain Java's results, for outputs of the given length. */
    void check(Workload workload, int size, int length, double tolerance) {
        for (int i = 0; i < outputs.size(); i++) {
            int output = i;
            new Expected(k -> workload.expected(size, output, indexOf(k, length)), tolerance).check(outputs.get(i));
        }
    }
}
