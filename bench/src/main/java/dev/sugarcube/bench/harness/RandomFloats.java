package dev.sugarcube.bench.harness;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import java.util.stream.IntStream;

/** Floats uniform in [-4, 4), each a hash of its index, so that checking a huge array needs no copy of the input. */
public record RandomFloats(long seed) {
    public static final RandomFloats X = new RandomFloats(1);
    public static final RandomFloats Y = new RandomFloats(2);

    /** How many floats cross between host and device at a time, which keeps the heap small. */
    static final int CHUNK = 1 << 22;

    /** The same floats, moved to another range. */
    public record Scaled(RandomFloats source, float scale, float shift) {
        public float at(int index) {
            return source.at(index) * scale + shift;
        }

        public FloatArray toDevice(Device device, int length) {
            FloatArray array = source.toDevice(device, length);
            device.forEach(length, i -> array.set(i, array.get(i) * scale + shift));
            return array;
        }
    }

    public float at(int index) {
        // The mixing function of SplitMix64.
        long bits = ((seed << 32) + index) * 0x9E3779B97F4A7C15L;
        bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
        return (bits >>> 40) * 0x1p-21f - 4;
    }

    public float[] toArray(int length) {
        return range(0, length);
    }

    public FloatArray toDevice(Device device, int length) {
        FloatArray array = device.floats(length);
        for (int offset = 0; offset < length; offset += CHUNK) {
            int count = Math.min(CHUNK, length - offset);
            array.slice(offset, count).copyFrom(range(offset, count));
        }
        return array;
    }

    private float[] range(int offset, int length) {
        float[] values = new float[length];
        IntStream.range(0, length).parallel().forEach(i -> values[i] = at(offset + i));
        return values;
    }
}
