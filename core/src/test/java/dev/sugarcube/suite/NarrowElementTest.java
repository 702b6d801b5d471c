package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.ShortArray;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Elements smaller than a word share it with neighbours that belong to other items, or to no item. */
class NarrowElementTest {
    private static final int[] LENGTHS = {1, 2, 3, 4, 5, 7, 255, 1001};

    @OnEveryDevice
    void bytesWrapAround(Device device) {
        byte[] b = {125, 126, 127, -128, -1};

        device.forEach(b.length, i -> b[i]++);

        assertThat(b).containsExactly(126, 127, -128, -127, 0);
    }

    @OnEveryDevice
    void byteArraysHaveAnyLength(Device device) {
        for (int length : LENGTHS) {
            int[] items = IntStream.range(0, length).toArray();
            for (int spare = 0; spare < 2; spare++) {
                byte[] initial = new byte[length + spare];
                for (int i = 0; i < initial.length; i++) {
                    initial[i] = (byte) (91 * i + 5);
                }

                assertSameAsJava(device, initial, out -> i -> out[i] = (byte) (out[i] + 37 * i + 1), items);
            }
        }
    }

    @OnEveryDevice
    void shortArraysHaveAnyLength(Device device) {
        for (int length : LENGTHS) {
            int[] items = IntStream.range(0, length).toArray();
            for (int spare = 0; spare < 2; spare++) {
                short[] initial = new short[length + spare];
                for (int i = 0; i < initial.length; i++) {
                    initial[i] = (short) (91 * i + 5);
                }

                assertSameAsJava(device, initial, out -> i -> out[i] = (short) (out[i] - 997 * i - 1), items);
            }
        }
    }

    @OnEveryDevice
    void charArraysHaveAnyLength(Device device) {
        for (int length : LENGTHS) {
            int[] items = IntStream.range(0, length).toArray();
            for (int spare = 0; spare < 2; spare++) {
                char[] initial = new char[length + spare];
                for (int i = 0; i < initial.length; i++) {
                    initial[i] = (char) (91 * i + 5);
                }

                assertSameAsJava(device, initial, out -> i -> out[i] = (char) (out[i] - 997 * i - 1), items);
            }
        }
    }

    @OnEveryDevice
    void booleanArraysHaveAnyLength(Device device) {
        for (int length : LENGTHS) {
            int[] items = IntStream.range(0, length).toArray();
            for (int spare = 0; spare < 2; spare++) {
                boolean[] initial = new boolean[length + spare];
                for (int i = 0; i < initial.length; i++) {
                    initial[i] = i % 2 == 0;
                }

                assertSameAsJava(device, initial, out -> i -> out[i] ^= i % 3 != 1, items);
            }
        }
    }

    @OnEveryDevice
    void byteSlicesLeaveTheirNeighboursAlone(Device device) {
        for (int length : LENGTHS) {
            for (int offset = 0; offset < 4; offset++) {
                byte[] expected = new byte[offset + length + 3];
                Arrays.fill(expected, (byte) -7);
                try (ByteArray whole = device.bytes(expected)) {
                    ByteArray slice = whole.slice(offset, length);

                    slice.fill((byte) 1);
                    Arrays.fill(expected, offset, offset + length, (byte) 1);
                    assertThat(whole.toArray()).isEqualTo(expected);

                    slice.copyFrom(new byte[length]);
                    device.forEach(length, i -> slice.set(i, (byte) (slice.get(i) + 100 * i)));
                    for (int i = 0; i < length; i++) {
                        expected[offset + i] = (byte) (100 * i);
                    }
                    assertThat(whole.toArray()).isEqualTo(expected);
                    assertThat(slice.toArray()).isEqualTo(Arrays.copyOfRange(expected, offset, offset + length));
                }
            }
        }
    }

    @OnEveryDevice
    void shortSlicesLeaveTheirNeighboursAlone(Device device) {
        for (int length : LENGTHS) {
            for (int offset = 0; offset < 4; offset++) {
                short[] expected = new short[offset + length + 3];
                Arrays.fill(expected, (short) -7);
                try (ShortArray whole = device.shorts(expected)) {
                    ShortArray slice = whole.slice(offset, length);

                    slice.fill((short) 1);
                    Arrays.fill(expected, offset, offset + length, (short) 1);
                    assertThat(whole.toArray()).isEqualTo(expected);

                    slice.copyFrom(new short[length]);
                    device.forEach(length, i -> slice.set(i, (short) (slice.get(i) + 100 * i)));
                    for (int i = 0; i < length; i++) {
                        expected[offset + i] = (short) (100 * i);
                    }
                    assertThat(whole.toArray()).isEqualTo(expected);
                    assertThat(slice.toArray()).isEqualTo(Arrays.copyOfRange(expected, offset, offset + length));
                }
            }
        }
    }
}
