package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.assertFaultsLikeJava;
import static dev.sugarcube.testing.Diagnostics.nextLine;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Kernel2D;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Where Java throws, a kernel faults, naming the values and the lines. */
class FaultTest {
    private int @Nullable [] missing;

    @OnEveryDevice
    void aStoreOutOfBoundsNamesTheArray(Device device) {
        int[] indices = {0, 7, 2};
        int[] out = new int[4];

        assertFaultsLikeJava(device, 3, i -> out[indices[i]] = 1, "Index 7 out of bounds for length 4", "out");
    }

    @OnEveryDevice
    void noIndexWrapsBackIntoBounds(Device device) {
        long[] table = new long[4];
        long[] out = new long[1];
        for (int index : new int[] {-1, 4, 1 << 29, 1 << 30, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
            String problem = "Index " + index + " out of bounds for length 4";

            assertFaultsLikeJava(device, 1, i -> out[i] = table[index + i], problem);
            assertFaultsLikeJava(device, 1, i -> table[index + i] = 1, problem);
        }
    }

    @OnEveryDevice
    void thePaddingAfterAByteArrayIsOutOfBounds(Device device) {
        byte[] bytes = new byte[5];

        assertFaultsLikeJava(device, 6, i -> bytes[i]++, "Index 5 out of bounds for length 5");
    }

    @OnEveryDevice
    void anEmptyArrayHasNoFirstElement(Device device) {
        float[] empty = {};
        float[] out = new float[1];

        assertFaultsLikeJava(device, 1, i -> out[i] = empty[0], "Index 0 out of bounds for length 0");
    }

    @OnEveryDevice
    void aSizeThatFitsOneLaunchIsCheckedAgainOnTheNext(Device device) {
        float[] out = new float[1024];
        Kernel1D kernel = i -> out[i] = i;

        device.forEach(1024, kernel);
        assertFaultsLikeJava(device, 1025, kernel, "Index 1024 out of bounds for length 1024");
        Arrays.fill(out, 0);
        device.forEach(1024, kernel);

        assertThat(out[1023]).isEqualTo(1023);
    }

    @OnEveryDevice
    void capturedOffsetsAndLengthsAreCheckedOnEveryLaunch(Device device) {
        int[] out = new int[4];
        int[] five = {1, 2, 3, 4, 5};

        device.forEach(4, shift(five, 1, out));
        assertThat(out).containsExactly(2, 3, 4, 5);

        assertFaultsLikeJava(device, 4, shift(five, 2, out), "Index 5 out of bounds for length 5");
        assertFaultsLikeJava(device, 4, shift(five, -1, out), "Index -1 out of bounds for length 5");
        assertFaultsLikeJava(device, 4, shift(new int[4], 1, out), "Index 4 out of bounds for length 4");
        assertFaultsLikeJava(device, 4, shift(five, Integer.MAX_VALUE - 1, out), "out of bounds for length 5");
    }

    private static Kernel1D shift(int[] in, int offset, int[] out) {
        return i -> out[i] = in[i + offset];
    }

    @OnEveryDevice
    void anIndexThatOverflowsIsCaught(Device device) {
        int[] table = new int[8];
        int[] out = new int[3];

        assertFaultsLikeJava(
                device,
                3,
                i -> {
                    int at = i * (1 << 30);
                    out[i] = at < table.length ? table[at] : 0;
                },
                "Index -2147483648 out of bounds for length 8");
    }

    @OnEveryDevice
    void aGridThatOverrunsItsArrayIsCaught(Device device) {
        int[] cells = new int[11];

        String line = nextLine();
        Kernel2D kernel = (column, row) -> cells[4 * row + column] = 1;

        assertFault(() -> device.forEach(4, 3, kernel), "Index 11 out of bounds for length 11", line);
    }

    @OnEveryDevice
    void localArraysAreChecked(Device device) {
        int[] out = new int[4];

        assertFaultsLikeJava(
                device,
                4,
                i -> {
                    int[] local = new int[3];
                    local[i] = 1;
                    out[i] = local[0];
                },
                "Index 3 out of bounds for length 3");
    }

    @OnEveryDevice
    void aChosenArrayIsCheckedAgainstItsOwnLength(Device device) {
        int[] roomy = new int[8];
        int[] tight = new int[3];

        assertFaultsLikeJava(device, 4, i -> (i % 2 == 0 ? roomy : tight)[i] = 1, "Index 3 out of bounds for length 3");
    }

    @OnEveryDevice
    void everyIntegerDivisionChecksItsDivisor(Device device) {
        int[] divisors = {1, 0, 2};
        long[] out = new long[3];

        assertFaultsLikeJava(device, 3, i -> out[i] = 5 / divisors[i], "Division by zero", "5 / 0");
        assertFaultsLikeJava(device, 3, i -> out[i] = -5 % divisors[i], "Division by zero", "-5 % 0");
        assertFaultsLikeJava(
                device, 3, i -> out[i] = 6_000_000_000L / divisors[i], "Division by zero", "6000000000 / 0");
        assertFaultsLikeJava(
                device, 3, i -> out[i] = -6_000_000_000L % divisors[i], "Division by zero", "-6000000000 % 0");
        assertFaultsLikeJava(device, 3, i -> out[i] = Math.floorMod(5, divisors[i]), "Division by zero");
    }

    @OnEveryDevice
    @SuppressWarnings("UnusedVariable")
    void anUnusedResultStillFaults(Device device) {
        int[] out = new int[3];

        assertFaultsLikeJava(
                device,
                3,
                i -> {
                    int unused = 8 / (i - 1);
                    out[i] = 1;
                },
                "8 / 0");
    }

    @OnEveryDevice
    void aFaultInAHelperShowsTheCallChain(Device device) {
        int[] values = {1, 2, 3};
        int[] out = new int[3];

        assertFaultsLikeJava(device, 3, i -> out[i] = slope(values, i), "FaultTest.sample(", "FaultTest.slope(");
    }

    private static int slope(int[] values, int at) {
        int here = sample(values, at);
        return sample(values, at + 1) - here;
    }

    private static int sample(int[] values, int at) {
        return values[at];
    }

    @OnEveryDevice
    void aSearchThatRunsOffTheEndStopsAtItsFirstFault(Device device) {
        int[] haystack = {1, 2, 3};
        int[] out = new int[1];

        assertFaultsLikeJava(
                device,
                1,
                i -> {
                    int at = i;
                    while (haystack[at] != 99) {
                        at++;
                    }
                    out[i] = 10 / (at - 3);
                },
                "Index 3 out of bounds for length 3");
    }

    @OnEveryDevice
    void aFaultEndsLoopsThatWouldOtherwiseNeverEnd(Device device) {
        int[] steps = {2, 0};
        long[] out = new long[2];

        assertFaultsLikeJava(
                device,
                2,
                i -> {
                    long position = 0;
                    while (position != 12) {
                        position += (long) (12 / steps[i]) * steps[i];
                    }
                    out[i] = position;
                },
                "12 / 0");
    }

    @OnEveryDevice
    void anItemStoresNothingAfterItsFault(Device device) {
        int[] divisors = {1, 0, 1};
        int[] quotients = {-1, -1, -1};
        int[] later = {-1, -1, -1};

        assertFault(
                () -> device.forEach(3, i -> {
                    quotients[i] = 6 / divisors[i];
                    later[i] = 1;
                }),
                "6 / 0");

        assertThat(quotients[1]).isEqualTo(-1);
        assertThat(later[1]).isEqualTo(-1);
    }

    @OnEveryDevice
    void whenEveryItemFaultsTheValuesAreThoseOfOne(Device device) {
        int[] even = new int[2];
        int[] odd = new int[3];

        String message = assertFault(() -> device.forEach(100_000, i -> {
            if (i % 2 == 0) {
                even[i + 10] = 1;
            } else {
                odd[-i] = 1;
            }
        }));

        assertThat(message)
                .containsPattern(
                        "^Index (\\d*[02468] out of bounds for length 2|-\\d*[13579] out of bounds for length 3)");
    }

    @OnEveryDevice
    void aThrowFaultsOnlyWhenReached(Device device) {
        int[] values = {1, 2, -3};
        Kernel1D kernel = i -> {
            if (values[i] < 0) {
                throw new IllegalArgumentException("negative value");
            }
            values[i] *= 2;
        };

        device.forEach(2, kernel);

        assertThat(values).containsExactly(2, 4, -3);
        assertFaultsLikeJava(device, 3, kernel, "IllegalArgumentException");
    }

    @OnEveryDevice
    void aThrowMayBuildItsMessage(Device device) {
        int[] values = {1, -3};

        assertFaultsLikeJava(
                device,
                2,
                i -> {
                    if (values[i] < 0) {
                        throw new IllegalStateException("negative value at " + i);
                    }
                },
                "IllegalStateException");
    }

    @OnEveryDevice
    void aThrowInsideTheJdkIsAFault(Device device) {
        int[] values = {1, Integer.MAX_VALUE};
        int[] out = new int[2];

        assertFaultsLikeJava(device, 2, i -> out[i] = Math.addExact(values[i], 1), "ArithmeticException");
    }

    @OnEveryDevice
    void aFaultThatComesBeforeEveryAccessIsThrownByItsLaunch(Device device) {
        int[] untouched = new int[4];

        assertFault(
                () -> device.forEach(4, i -> {
                    int zero = 0;
                    untouched[i] = 1 / (zero * i);
                }),
                "Division by zero");
    }

    @OnEveryDevice
    void aCapturedNullFaultsOnlyWhenUsed(Device device) {
        int[] out = new int[2];
        Kernel1D kernel = i -> out[i] = i == 0 ? 5 : missing[0];

        device.forEach(1, kernel);
        assertThat(out).containsExactly(5, 0);

        assertFaultsLikeJava(device, 2, kernel, "null");

        missing = new int[] {6};
        device.forEach(2, kernel);
        assertThat(out).containsExactly(5, 6);
    }
}
