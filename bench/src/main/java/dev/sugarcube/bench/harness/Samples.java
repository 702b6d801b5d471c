package dev.sugarcube.bench.harness;

import dev.sugarcube.FloatArray;
import java.util.List;

/** Scattered elements of each output of a kernel, since plain Java would take minutes over all of them. */
public record Samples(List<float[]> outputs) {
    public static final int COUNT = 1024;

    /** The first sample is the last element. */
    public static int indexOf(int sample, int length) {
        return (int) (length - 1 - sample * 2654435761L % length);
    }

    public static Samples of(List<FloatArray> outputs) {
        return new Samples(outputs.stream().map(output -> of(output.toArray())).toList());
    }

    private static float[] of(float[] all) {
        float[] samples = new float[COUNT];
        for (int k = 0; k < COUNT; k++) {
            samples[k] = all[indexOf(k, all.length)];
        }
        return samples;
    }
}
