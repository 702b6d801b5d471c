package dev.sugarcube.suite;

import static dev.sugarcube.testing.EdgeValues.lefts;
import static dev.sugarcube.testing.EdgeValues.rights;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Only32Bits;

@AlsoOn({Only32Bits.VULKAN, Only32Bits.WGPU})
class IntegerArithmeticTest {
    @OnEveryDevice
    void divisionTruncatesTowardsZero(Device device) {
        int[] xs = {-7, 7, -7, Integer.MIN_VALUE};
        int[] ys = {3, -3, -3, -1};
        int[] remainders = new int[4];
        int[] quotients = new int[4];

        device.forEach(4, i -> {
            remainders[i] = xs[i] % ys[i];
            quotients[i] = xs[i] / ys[i];
        });

        assertThat(remainders).containsExactly(-1, 1, -1, 0);
        assertThat(quotients).containsExactly(-2, -2, 2, Integer.MIN_VALUE);
    }

    @OnEveryDevice
    @SuppressWarnings("NarrowCalculation")
    void aProductWidensBeforeOrAfterItOverflows(Device device) {
        int[] xs = {2_000_000_000};
        long[] out = new long[2];

        device.forEach(1, i -> {
            out[0] = (long) xs[i] * 3000;
            out[1] = (long) (xs[i] * 3000);
        });

        assertThat(out).containsExactly(6_000_000_000_000L, -69_312_512L);
    }

    @OnEveryDevice
    void intOperators(Device device) {
        int[] xs = lefts(EdgeValues.ints());
        int[] ys = rights(EdgeValues.ints());

        assertSameAsJava(
                device,
                new int[13 * xs.length],
                out -> i -> {
                    int x = xs[i];
                    int y = ys[i];
                    int at = 13 * i;
                    out[at] = x + y;
                    out[at + 1] = x - y;
                    out[at + 2] = x * y;
                    out[at + 3] = y == 0 ? 0 : x / y;
                    out[at + 4] = y == 0 ? 0 : x % y;
                    out[at + 5] = x & y;
                    out[at + 6] = x | y;
                    out[at + 7] = x ^ y;
                    out[at + 8] = x << y;
                    out[at + 9] = x >> y;
                    out[at + 10] = x >>> y;
                    out[at + 11] = -x;
                    out[at + 12] = ~x;
                },
                xs,
                ys);
    }

    @OnEveryDevice
    @SuppressWarnings("IntLongMath")
    void longOperators(Device device) {
        long[] xs = lefts(EdgeValues.longs());
        long[] ys = rights(EdgeValues.longs());

        assertSameAsJava(
                device,
                new long[14 * xs.length],
                out -> i -> {
                    long x = xs[i];
                    long y = ys[i];
                    int at = 14 * i;
                    out[at] = x + y;
                    out[at + 1] = x - y;
                    out[at + 2] = x * y;
                    out[at + 3] = y == 0 ? 0 : x / y;
                    out[at + 4] = y == 0 ? 0 : x % y;
                    out[at + 5] = x & y;
                    out[at + 6] = x | y;
                    out[at + 7] = x ^ y;
                    out[at + 8] = x << y;
                    out[at + 9] = x >> y;
                    out[at + 10] = x >>> y;
                    out[at + 11] = (int) x << y;
                    out[at + 12] = -x;
                    out[at + 13] = ~x;
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void intComparisons(Device device) {
        int[] xs = lefts(EdgeValues.ints());
        int[] ys = rights(EdgeValues.ints());

        assertSameAsJava(
                device,
                new boolean[8 * xs.length],
                out -> i -> {
                    int x = xs[i];
                    int y = ys[i];
                    int at = 8 * i;
                    out[at] = x < y;
                    out[at + 1] = x <= y;
                    out[at + 2] = x > y;
                    out[at + 3] = x >= y;
                    out[at + 4] = x == y;
                    out[at + 5] = x != y;
                    out[at + 6] = x + 1 > x;
                    out[at + 7] = x - y < 0;
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void longComparisons(Device device) {
        long[] xs = lefts(EdgeValues.longs());
        long[] ys = rights(EdgeValues.longs());

        assertSameAsJava(
                device,
                new boolean[8 * xs.length],
                out -> i -> {
                    long x = xs[i];
                    long y = ys[i];
                    int at = 8 * i;
                    out[at] = x < y;
                    out[at + 1] = x <= y;
                    out[at + 2] = x > y;
                    out[at + 3] = x >= y;
                    out[at + 4] = x == y;
                    out[at + 5] = x != y;
                    out[at + 6] = x + 1 > x;
                    out[at + 7] = x - y < 0;
                },
                xs,
                ys);
    }

    @OnEveryDevice
    @SuppressWarnings("ShortCircuitBoolean")
    void booleanOperators(Device device) {
        boolean[] xs = lefts(EdgeValues.booleans());
        boolean[] ys = rights(EdgeValues.booleans());

        assertSameAsJava(
                device,
                new boolean[8 * xs.length],
                out -> i -> {
                    boolean x = xs[i];
                    boolean y = ys[i];
                    int at = 8 * i;
                    out[at] = x & y;
                    out[at + 1] = x | y;
                    out[at + 2] = x ^ y;
                    out[at + 3] = x && y;
                    out[at + 4] = x || y;
                    out[at + 5] = x == y;
                    out[at + 6] = x != y;
                    out[at + 7] = !x;
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void intOperatorsWithAConstant(Device device) {
        int[] xs = EdgeValues.ints();

        assertSameAsJava(
                device,
                new int[15 * xs.length],
                out -> i -> {
                    int x = xs[i];
                    int at = 15 * i;
                    out[at] = x / 2;
                    out[at + 1] = x % 2;
                    out[at + 2] = x / -8;
                    out[at + 3] = x % -8;
                    out[at + 4] = x / 7;
                    out[at + 5] = x % 7;
                    out[at + 6] = x / -1;
                    out[at + 7] = x % -1;
                    out[at + 8] = x / Integer.MIN_VALUE;
                    out[at + 9] = x % Integer.MIN_VALUE;
                    out[at + 10] = x * 65536;
                    out[at + 11] = x * 2 / 2;
                    out[at + 12] = x << 31 >> 31;
                    out[at + 13] = x >>> 31;
                    out[at + 14] = 1 << x;
                },
                xs);
    }

    @OnEveryDevice
    void longOperatorsWithAConstant(Device device) {
        long[] xs = EdgeValues.longs();

        assertSameAsJava(
                device,
                new long[13 * xs.length],
                out -> i -> {
                    long x = xs[i];
                    int at = 13 * i;
                    out[at] = x / 2;
                    out[at + 1] = x % 2;
                    out[at + 2] = x / -8;
                    out[at + 3] = x % 10;
                    out[at + 4] = x / -1;
                    out[at + 5] = x / 0x100000001L;
                    out[at + 6] = x % Long.MIN_VALUE;
                    out[at + 7] = x + Long.MIN_VALUE;
                    out[at + 8] = x * 0x9e3779b97f4a7c15L;
                    out[at + 9] = x << 32;
                    out[at + 10] = x >> 63;
                    out[at + 11] = x >>> 33;
                    out[at + 12] = 1L << x;
                },
                xs);
    }

    @OnEveryDevice
    void bytesAreSignExtended(Device device) {
        byte[] xs = lefts(EdgeValues.bytes());
        byte[] ys = rights(EdgeValues.bytes());

        assertSameAsJava(
                device,
                new int[7 * xs.length],
                out -> i -> {
                    byte x = xs[i];
                    byte y = ys[i];
                    int at = 7 * i;
                    out[at] = x + y;
                    out[at + 1] = x * y;
                    out[at + 2] = y == 0 ? 0 : x / y;
                    out[at + 3] = x >>> y;
                    out[at + 4] = x & 0xff;
                    out[at + 5] = x < y ? 1 : 0;
                    out[at + 6] = (byte) (x * y);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void shortsAreSignExtended(Device device) {
        short[] xs = lefts(EdgeValues.shorts());
        short[] ys = rights(EdgeValues.shorts());

        assertSameAsJava(
                device,
                new int[7 * xs.length],
                out -> i -> {
                    short x = xs[i];
                    short y = ys[i];
                    int at = 7 * i;
                    out[at] = x + y;
                    out[at + 1] = x * y;
                    out[at + 2] = y == 0 ? 0 : x % y;
                    out[at + 3] = x >>> y;
                    out[at + 4] = x & 0xffff;
                    out[at + 5] = x < y ? 1 : 0;
                    out[at + 6] = (short) (x * y);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void charsAreZeroExtended(Device device) {
        char[] xs = lefts(EdgeValues.chars());
        char[] ys = rights(EdgeValues.chars());

        assertSameAsJava(
                device,
                new int[7 * xs.length],
                out -> i -> {
                    char x = xs[i];
                    char y = ys[i];
                    int at = 7 * i;
                    out[at] = x - y;
                    out[at + 1] = x * y;
                    out[at + 2] = y == 0 ? 0 : x / y;
                    out[at + 3] = x >> y;
                    out[at + 4] = ~x;
                    out[at + 5] = x < y ? 1 : 0;
                    out[at + 6] = (char) (x - y);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    @SuppressWarnings({"NarrowingCompoundAssignment", "lossy-conversions"})
    void compoundAssignmentNarrowsItsResult(Device device) {
        int[] xs = lefts(EdgeValues.ints());
        int[] ys = rights(EdgeValues.ints());

        assertSameAsJava(
                device,
                new int[4 * xs.length],
                out -> i -> {
                    byte b = (byte) xs[i];
                    short s = (short) xs[i];
                    char c = (char) xs[i];
                    int n = xs[i];
                    b >>>= ys[i];
                    s *= ys[i];
                    c -= ys[i];
                    n *= 1.5f;
                    out[4 * i] = ++b;
                    out[4 * i + 1] = --s;
                    out[4 * i + 2] = ++c;
                    out[4 * i + 3] = n;
                },
                xs,
                ys);
    }
}
