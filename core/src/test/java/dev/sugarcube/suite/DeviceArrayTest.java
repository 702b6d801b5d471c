package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.LongArray;
import dev.sugarcube.ShortArray;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

class DeviceArrayTest {
    @OnEveryDevice
    void floatsRoundTrip(Device device) {
        float[] values = EdgeValues.floats();
        int length = values.length;
        try (FloatArray source = device.floats(values);
                FloatArray copy = device.uninitializedFloats(length);
                FloatArray small = device.floats(4)) {
            device.forEach(length, i -> copy.set(i, source.get(i)));
            float[] read = new float[copy.length()];
            copy.copyTo(read);
            assertThat(read).isEqualTo(values);

            small.slice(1, 2).fill(-2.5f);
            small.set(2, copy.get(3));
            assertThat(small.toArrayAsync().join()).isEqualTo(new float[] {0, -2.5f, values[3], 0});
        }
    }

    @OnEveryDevice
    void doublesRoundTrip(Device device) {
        double[] values = EdgeValues.doubles();
        int length = values.length;
        try (DoubleArray source = device.doubles(values);
                DoubleArray copy = device.uninitializedDoubles(length);
                DoubleArray small = device.doubles(4)) {
            device.forEach(length, i -> copy.set(i, source.get(i)));
            double[] read = new double[copy.length()];
            copy.copyTo(read);
            assertThat(read).isEqualTo(values);

            small.slice(1, 2).fill(0.1);
            small.set(2, copy.get(3));
            assertThat(small.toArrayAsync().join()).isEqualTo(new double[] {0, 0.1, values[3], 0});
        }
    }

    @OnEveryDevice
    void intsRoundTrip(Device device) {
        int[] values = EdgeValues.ints();
        int length = values.length;
        try (IntArray source = device.ints(values);
                IntArray copy = device.uninitializedInts(length);
                IntArray small = device.ints(4)) {
            device.forEach(length, i -> copy.set(i, source.get(i)));
            int[] read = new int[copy.length()];
            copy.copyTo(read);
            assertThat(read).isEqualTo(values);

            small.slice(1, 2).fill(0x01020304);
            small.set(2, copy.get(3));
            assertThat(small.toArrayAsync().join()).isEqualTo(new int[] {0, 0x01020304, values[3], 0});
        }
    }

    @OnEveryDevice
    void longsRoundTrip(Device device) {
        long[] values = EdgeValues.longs();
        int length = values.length;
        try (LongArray source = device.longs(values);
                LongArray copy = device.uninitializedLongs(length);
                LongArray small = device.longs(4)) {
            device.forEach(length, i -> copy.set(i, source.get(i)));
            long[] read = new long[copy.length()];
            copy.copyTo(read);
            assertThat(read).isEqualTo(values);

            small.slice(1, 2).fill(0x0102030405060708L);
            small.set(2, copy.get(3));
            assertThat(small.toArrayAsync().join()).isEqualTo(new long[] {0, 0x0102030405060708L, values[3], 0});
        }
    }

    @OnEveryDevice
    void shortsRoundTrip(Device device) {
        short[] values = EdgeValues.shorts();
        int length = values.length;
        try (ShortArray source = device.shorts(values);
                ShortArray copy = device.uninitializedShorts(length);
                ShortArray small = device.shorts(4)) {
            device.forEach(length, i -> copy.set(i, source.get(i)));
            short[] read = new short[copy.length()];
            copy.copyTo(read);
            assertThat(read).isEqualTo(values);

            small.slice(1, 2).fill((short) -300);
            small.set(2, copy.get(3));
            assertThat(small.toArrayAsync().join()).isEqualTo(new short[] {0, (short) -300, values[3], 0});
        }
    }

    @OnEveryDevice
    void bytesRoundTrip(Device device) {
        byte[] values = EdgeValues.bytes();
        int length = values.length;
        try (ByteArray source = device.bytes(values);
                ByteArray copy = device.uninitializedBytes(length);
                ByteArray small = device.bytes(4)) {
            device.forEach(length, i -> copy.set(i, source.get(i)));
            byte[] read = new byte[copy.length()];
            copy.copyTo(read);
            assertThat(read).isEqualTo(values);

            small.slice(1, 2).fill((byte) -3);
            small.set(2, copy.get(3));
            assertThat(small.toArrayAsync().join()).isEqualTo(new byte[] {0, (byte) -3, values[3], 0});
        }
    }

    @OnEveryDevice
    void theCallerMayReuseAnArrayOnceItIsSent(Device device) {
        int[] source = {1, 2};
        try (IntArray first = device.ints(source);
                IntArray second = device.ints(2)) {
            source[0] = 3;
            second.copyFrom(source);
            source[0] = 4;

            assertThat(first.toArray()).containsExactly(1, 2);
            assertThat(second.toArray()).containsExactly(3, 2);
        }
    }

    @OnEveryDevice
    void aWriteIsSeenByLaterLaunchesOnly(Device device) {
        try (IntArray digit = device.ints(1);
                IntArray number = device.ints(1)) {
            Kernel1D append = i -> number.set(i, 10 * number.get(i) + digit.get(i));

            digit.set(0, 1);
            device.forEach(1, append);
            digit.fill(2);
            device.forEach(1, append);
            digit.copyFrom(new int[] {3});
            device.forEach(1, append);
            digit.set(0, 4);

            assertThat(number.get(0)).isEqualTo(123);
        }
    }

    @OnEveryDevice
    void aLongChainOfLaunchesKeepsItsOrder(Device device) {
        int rounds = 1500;
        try (IntArray a = device.ints(IntStream.range(0, 999).toArray());
                IntArray b = device.ints(999)) {
            for (int round = 0; round < rounds; round++) {
                IntArray from = round % 2 == 0 ? a : b;
                IntArray to = round % 2 == 0 ? b : a;
                device.forEach(999, i -> to.set(i, from.get((i + 1) % 999) + 1));
            }

            assertThat(a.toArray())
                    .isEqualTo(IntStream.range(0, 999)
                            .map(i -> (i + rounds) % 999 + rounds)
                            .toArray());
        }
    }

    @OnEveryDevice
    void anAsynchronousReadSeesEarlierLaunchesOnly(Device device) {
        try (IntArray array = device.ints(3)) {
            Kernel1D add = i -> array.set(i, array.get(i) + i);

            device.forEach(3, add);
            CompletableFuture<int[]> first = array.toArrayAsync();
            device.forEach(3, add);
            CompletableFuture<int[]> second = array.toArrayAsync();
            device.syncAsync().join();

            assertThat(second.join()).containsExactly(0, 2, 4);
            assertThat(first.join()).containsExactly(0, 1, 2);
        }
    }

    @OnEveryDevice
    void slicesOfSlicesAddTheirOffsets(Device device) {
        try (IntArray whole = device.ints(new int[] {0, 1, 2, 3, 4, 5})) {
            IntArray inner = whole.slice(1, 4).slice(2, 2);
            inner.set(1, 40);

            assertThat(inner.toArray()).containsExactly(3, 40);
            assertThat(whole.toArray()).containsExactly(0, 1, 2, 3, 40, 5);
            assertThat(whole.slice(6, 0).toArray()).isEmpty();
        }
    }

    @OnEveryDevice
    void negativeAndMismatchedLengthsAreRefused(Device device) {
        assertThatIllegalArgumentException().isThrownBy(() -> device.floats(-1)).withMessageContaining("-1");
        assertThatIllegalArgumentException().isThrownBy(() -> device.uninitializedBytes(Integer.MIN_VALUE));
        try (FloatArray array = device.floats(3)) {
            for (int length : new int[] {2, 4}) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> array.copyFrom(new float[length]))
                        .withMessageContainingAll("3", String.valueOf(length));
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> array.copyTo(new float[length]))
                        .withMessageContainingAll("3", String.valueOf(length));
            }
        }
    }

    @OnEveryDevice
    void theHostCannotReachOutsideASlice(Device device) {
        try (IntArray whole = device.ints(8)) {
            IntArray slice = whole.slice(2, 3);

            assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.get(-1));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.get(3));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.set(3, 1));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.slice(-1, 2));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.slice(2, 2));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> slice.slice(2, Integer.MAX_VALUE));
            assertThat(whole.toArray()).containsOnly(0);
        }
    }
}
