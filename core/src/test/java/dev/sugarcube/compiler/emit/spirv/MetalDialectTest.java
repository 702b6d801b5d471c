package dev.sugarcube.compiler.emit.spirv;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.testing.RoundTrip;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What is emitted otherwise for Metal, or mended on the {@link RoundTrip}, gives Java's bits. */
class MetalDialectTest {
    private static final float[] SPECIAL = {0f, -0f, -1f, 0.1f, 3f, Float.MAX_VALUE, Float.NEGATIVE_INFINITY, Float.NaN
    };
    private static final int[] PAIRS =
            IntStream.range(0, SPECIAL.length * SPECIAL.length).toArray();

    @AutoClose
    private static Device device;

    @BeforeAll
    static void open() {
        device = RoundTrip.open();
    }

    @Test
    void productsKeepTheirSignsAndAreRounded() {
        assertSameAsJava(
                device,
                new float[2 * PAIRS.length],
                out -> i -> {
                    float a = SPECIAL[i / SPECIAL.length];
                    float b = SPECIAL[i % SPECIAL.length];
                    out[2 * i] = a * b;
                    out[2 * i + 1] = a * b - 0.3f;
                },
                PAIRS);
    }

    @Test
    void bytesAndAtomicsHaveSigns() {
        byte[] bytes = {-128, -1, 0, 127};
        assertSameAsJava(
                device,
                new int[4],
                out -> i -> {
                    Atomics.min(out, 0, bytes[i % 4]);
                    Atomics.max(out, 1, bytes[i % 4]);
                    Atomics.compareAndExchange(out, 2, 0, 7);
                },
                new int[4]);
    }
}
