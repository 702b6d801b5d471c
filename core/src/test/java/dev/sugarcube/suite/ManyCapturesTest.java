package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.stream.IntStream;

/** More captures than fit in push constants or in a device's bindings. */
class ManyCapturesTest {
    private final int[] inputs = {1, 2, 3};

    @SuppressWarnings("ArrayRecordComponent")
    private record Four(int[] a, int[] b, int[] c, int[] d) {
        static Four from(int first) {
            return new Four(row(first), row(first + 1), row(first + 2), row(first + 3));
        }

        static int[] row(int seed) {
            return IntStream.range(0, 3 + seed % 5).map(k -> 7 * seed + k).toArray();
        }

        int mix(int hash, int i) {
            return (((hash * 31 + a[i]) * 31 + b[i]) * 31 + c[i]) * 31 + d[i] + d.length;
        }
    }

    private record Ten(int a, long b, float c, double d, byte e, int f, long g, short h, char j, boolean k) {
        static Ten from(int n) {
            return new Ten(
                    n,
                    (long) n << 33,
                    n + 0.5f,
                    n + 0.25,
                    (byte) -n,
                    7 * n,
                    -3L * n,
                    (short) -n,
                    (char) -n,
                    n % 3 == 0);
        }

        long mix(long hash) {
            long whole = (((((hash * 31 + a) * 31 + b) * 31 + e) * 31 + f) * 31 + g) * 31 + h;
            return ((whole * 31 + j) * 31 + (long) (2 * c)) * 31 + (long) (4 * d) + (k ? 1 : 0);
        }
    }

    @OnEveryDevice
    void fortyArrays(Device device) {
        Four p0 = Four.from(0);
        Four p1 = Four.from(4);
        Four p2 = Four.from(8);
        Four p3 = Four.from(12);
        Four p4 = Four.from(16);
        Four p5 = Four.from(20);
        Four p6 = Four.from(24);
        Four p7 = Four.from(28);
        Four p8 = Four.from(32);
        Four p9 = Four.from(36);

        assertSameAsJava(
                device,
                new int[3],
                out -> i -> {
                    int half = p4.mix(p3.mix(p2.mix(p1.mix(p0.mix(1, i), i), i), i), i);
                    out[i] = p9.mix(p8.mix(p7.mix(p6.mix(p5.mix(half, i), i), i), i), i);
                },
                inputs);
    }

    @OnEveryDevice
    void aHundredScalarsThatChange(Device device) {
        for (int round = 0; round < 3; round++) {
            Ten p0 = Ten.from(round + 1);
            Ten p1 = Ten.from(round + 11);
            Ten p2 = Ten.from(round + 21);
            Ten p3 = Ten.from(round + 31);
            Ten p4 = Ten.from(round + 41);
            Ten p5 = Ten.from(round + 51);
            Ten p6 = Ten.from(round + 61);
            Ten p7 = Ten.from(round + 71);
            Ten p8 = Ten.from(round + 81);
            Ten p9 = Ten.from(round + 91);

            assertSameAsJava(
                    device,
                    new long[3],
                    out -> i -> {
                        long half = p4.mix(p3.mix(p2.mix(p1.mix(p0.mix(inputs[i])))));
                        out[i] = p9.mix(p8.mix(p7.mix(p6.mix(p5.mix(half)))));
                    },
                    inputs);
        }
    }
}
