package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.ByteMath;
import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import java.util.stream.IntStream;

class ByteMathTest {
    private static final int COUNT = 4096;
    private static final int FORMS = 7;
    private static final int[] EDGES = {
        0, -1, 0x8080_8080, 0x7f7f_7f7f, 0x80ff_017f, Integer.MAX_VALUE, Integer.MIN_VALUE
    };

    /** The three operands first go through every mix of the edges. */
    private static int[] operand(int period) {
        Random random = new Random(period);
        return IntStream.range(0, COUNT)
                .map(i -> i < 343 ? EDGES[i / period % EDGES.length] : random.nextInt())
                .toArray();
    }

    private static int dot(int a, int maskOfA, int b, int maskOfB, int sum) {
        for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
            sum += ((byte) (a >> shift) & maskOfA) * ((byte) (b >> shift) & maskOfB);
        }
        return sum;
    }

    @OnEveryDevice
    void dotProductsAreExactAndWrapAround(Device device) {
        int[] a = operand(1);
        int[] b = operand(7);
        int[] c = operand(49);
        int[] actual = new int[FORMS * COUNT];

        device.forEach(COUNT, i -> {
            actual[FORMS * i] = ByteMath.dot(a[i], b[i], c[i]);
            actual[FORMS * i + 1] = ByteMath.dotUnsigned(a[i], b[i], c[i]);
            actual[FORMS * i + 2] = ByteMath.dotMixed(a[i], b[i], c[i]);
            actual[FORMS * i + 3] = ByteMath.dotMixed(0x80ff_017f, 0xfe80_7f03, c[i]);
            actual[FORMS * i + 4] = ByteMath.dotUnsigned(-1, -1, c[i]) + ByteMath.dot(a[i], Integer.MIN_VALUE, 0);
            actual[FORMS * i + 5] = ByteMath.dotMixed(-1, -1, Integer.MIN_VALUE);
            actual[FORMS * i + 6] = ByteMath.pack(a[i], b[i], c[i], i);
        });

        assertThat(actual)
                .isEqualTo(IntStream.range(0, COUNT)
                        .flatMap(i -> IntStream.of(
                                dot(a[i], -1, b[i], -1, c[i]),
                                dot(a[i], 0xff, b[i], 0xff, c[i]),
                                dot(a[i], -1, b[i], 0xff, c[i]),
                                dot(0x80ff_017f, -1, 0xfe80_7f03, 0xff, c[i]),
                                c[i] + 4 * 255 * 255 - 128 * (a[i] >> 24),
                                Integer.MAX_VALUE - 4 * 255 + 1,
                                ByteBuffer.wrap(new byte[] {(byte) a[i], (byte) b[i], (byte) c[i], (byte) i})
                                        .order(ByteOrder.LITTLE_ENDIAN)
                                        .getInt()))
                        .toArray());
    }
}
