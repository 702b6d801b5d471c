package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Ints wrap, also where a compiler that forgets overflow or signs would drop a branch. */
class OverflowTest {
    private static final int ALMOST_MAX = Integer.MAX_VALUE - 1;

    private final int[] small = IntStream.range(0, 40).toArray();

    @OnEveryDevice
    void anIndexThatWrapsPastItsGuardStillFaults(Device device) {
        int[] out = new int[small.length];

        assertFault(
                () -> device.forEach(3, i -> {
                    int j = small[i];
                    out[i] = j >= 0 && j + ALMOST_MAX < small.length ? small[j + ALMOST_MAX] : small[j];
                }),
                "Index -2147483648 out of bounds for length 40");
    }

    @OnEveryDevice
    void aNegativeIndexFaultsUnderAGuardOfItsUpperBound(Device device) {
        int[] out = new int[small.length];

        assertFault(
                () -> device.forEach(3, i -> {
                    int j = small[i] - 1;
                    if (j < small.length) {
                        out[i] = small[j];
                    }
                }),
                "Index -1 out of bounds for length 40");
        assertFault(
                () -> device.forEach(3, i -> {
                    int j = -7;
                    if (j < small.length) {
                        out[i] = small[j];
                    }
                }),
                "Index -7 out of bounds for length 40");
    }

    @OnEveryDevice
    void aSignedComparisonSaysNothingOfTheUnsignedOne(Device device) {
        assertSameAsJava(
                device,
                new int[2 * small.length],
                out -> i -> {
                    int j = small[i] - 20;
                    if (j < small.length) {
                        if (Integer.compareUnsigned(j, small.length) < 0) {
                            out[2 * i] = small[j & 7] + 1;
                        } else {
                            out[2 * i + 1] = small[j & 3] + 2;
                        }
                    }
                },
                small);
    }

    @OnEveryDevice
    void aSumOfNonNegativeIntsCanBeNegative(Device device) {
        assertSameAsJava(
                device,
                new int[3 * small.length],
                out -> i -> {
                    int j = small[i];
                    if (j >= 0 && j + ALMOST_MAX < 0) {
                        out[3 * i] = small[j / 2];
                    }
                    if (j >= 0 && j + ALMOST_MAX < small.length) {
                        if (Integer.compareUnsigned(j + ALMOST_MAX, small.length) >= 0) {
                            out[3 * i + 1] = small[j / 3] + 1;
                        } else {
                            out[3 * i + 2] = small[j / 5] + 2;
                        }
                    }
                },
                small);
    }

    @OnEveryDevice
    void aWrappedValueKeepsItsSignThroughDivisionShiftsAndWidening(Device device) {
        assertSameAsJava(
                device,
                new long[4 * small.length],
                out -> i -> {
                    int j = small[i];
                    if (j >= 0) {
                        int sum = j + ALMOST_MAX;
                        int product = j * 0x0ccccccd;
                        out[4 * i] = sum;
                        out[4 * i + 1] = sum / 8;
                        out[4 * i + 2] = product >> 3;
                        out[4 * i + 3] = product % 7;
                    }
                },
                small);
    }

    @OnEveryDevice
    void aNegatedOperandOfSeveralMaximaKeepsItsSign(Device device) {
        assertSameAsJava(
                device,
                new int[5 * small.length],
                out -> i -> {
                    int a = small[i] - 20;
                    int b = small[(7 * i) % 40] - 30;
                    int c = small[(11 * i) % 40] - 25;
                    out[5 * i] = Math.max(Math.abs(a), b);
                    out[5 * i + 1] = Math.max(Math.max(small[39 - i], -small[i / 2]), c);
                    out[5 * i + 2] = Math.min(Math.min(b, -small[i]), c);
                    int larger = c > -small[i / 3] ? c : -small[i / 3];
                    out[5 * i + 3] = larger > b ? larger : b;
                    int least = b;
                    for (int k = 0; k < 2; k++) {
                        least = Math.min(least, k - small[(i + k) % 40]);
                    }
                    out[5 * i + 4] = least;
                },
                small);
    }

    @OnEveryDevice
    void aCounterThatWrapsEndsItsLoop(Device device) {
        assertSameAsJava(
                device,
                new int[small.length],
                out -> i -> {
                    int passes = 0;
                    for (int k = ALMOST_MAX - small[i]; k > 0 && passes < 100; k++) {
                        passes++;
                    }
                    out[i] = passes;
                },
                small);
    }

    @OnEveryDevice
    void aNarrowedLongKeepsItsParity(Device device) {
        SplittableRandom random = new SplittableRandom(1);
        long[] longs = random.longs(140).toArray();
        int[] ints = random.ints(140).toArray();
        List<Function<int[], Kernel1D>> kernels = List.of(
                out -> i -> out[i] = hash(((byte) longs[i] & 1) == 0 ? 1 : 2, ints[i]),
                out -> i -> out[i] = hash(((short) longs[i] & 1) == 0 ? 1 : 2, ints[i]),
                out -> i -> out[i] = hash((byte) longs[i] & 1, ints[i]));
        for (Function<int[], Kernel1D> kernel : kernels) {
            assertSameAsJava(device, new int[longs.length], kernel, longs);
        }
    }

    /** NVIDIA's shader compiler gets the parity wrong only beside this branch and this loop, which does nothing. */
    @SuppressWarnings("EmptyIf")
    private static int hash(int parity, int salt) {
        int hash = (1 + parity) * 31 + 1 + salt;
        if (hash % 3 != 0) {
            char low = (char) (byte) hash;
            for (int k = 1; k <= (hash >>> 1) % 6; k += 2) {
                if ((float) k / (float) low == (float) low) {}
            }
            hash = hash * 31 + 1 + low;
        }
        return hash;
    }
}
