package dev.sugarcube.suite;

import static dev.sugarcube.testing.EdgeValues.lefts;
import static dev.sugarcube.testing.EdgeValues.rights;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.LongArray;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Only32Bits;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.LongStream;

/** Longs in every place where a device without 64-bit integers keeps two ints. */
@AlsoOn({Only32Bits.VULKAN, Only32Bits.WGPU})
class LongTest {
    private static final long[] TABLE = {Long.MIN_VALUE, -1, 0x1234_5678_9abc_def0L, 1L << 32};

    /** The edges, and numbers of every length. */
    private static long[] values(int count) {
        Random random = new Random(1);
        return LongStream.concat(
                        Arrays.stream(EdgeValues.longs()), random.longs().map(bits -> bits >> random.nextInt(64)))
                .limit(count)
                .toArray();
    }

    @OnEveryDevice
    void divideAndMultiply(Device device) {
        long[] xs = lefts(values(96));
        long[] ys = rights(values(96));

        assertSameAsJava(
                device,
                new long[6 * xs.length],
                out -> i -> {
                    long x = xs[i];
                    long y = ys[i] == 0 ? 1 : ys[i];
                    out[6 * i] = x / y;
                    out[6 * i + 1] = Long.remainderUnsigned(x, y);
                    out[6 * i + 2] = Math.multiplyHigh(x, y);
                    out[6 * i + 3] = x * y;
                    out[6 * i + 4] = x % 1_000_000_007L;
                    out[6 * i + 5] =
                            Math.max(x, y) ^ Long.reverse(x) ^ Long.bitCount(y) ^ Long.numberOfTrailingZeros(x);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void areRoundedToFloatsOnce(Device device) {
        long[] xs = values(4096);
        for (int k = 1; k <= 3; k++) {
            xs[xs.length - k] = (1L << 60) + (1L << 36) + k - 2;
        }

        assertSameAsJava(device, new float[xs.length], out -> i -> out[i] = (float) xs[i], xs);
    }

    @OnEveryDevice
    void comeFromFloats(Device device) {
        float[] xs = Arrays.copyOf(EdgeValues.floats(), 1024);
        Random random = new Random(2);
        for (int k = EdgeValues.floats().length; k < xs.length; k++) {
            xs[k] = Math.scalb(random.nextFloat(-1, 1), random.nextInt(70));
        }

        assertSameAsJava(device, new long[xs.length], out -> i -> out[i] = (long) xs[i], xs);
    }

    @OnEveryDevice
    void lieAmongOtherCapturesAndInTablesAndLocalArrays(Device device) {
        long[] xs = values(256);
        int before = xs.length - 253;
        long first = xs[200];
        float between = xs.length / 4f;
        long second = xs[201];

        assertSameAsJava(
                device,
                new long[xs.length],
                out -> i -> {
                    long[] own = new long[5];
                    for (int k = 0; k <= i % 5; k++) {
                        own[k] = xs[i] * k + first;
                    }
                    out[i] = own[(i + before) % 5] + TABLE[i % 4] - second * (int) between;
                },
                xs);
    }

    @OnEveryDevice
    void passThroughSharedMemoryAndBroadcasts(Device device) {
        long[] xs = values(64);
        long[] out = new long[64];

        device.launch(Grid.of(1, 64), item -> {
            long[] shared = item.sharedLongs(64);
            int own = item.localIndex();
            shared[own] = xs[own];
            item.barrier();
            out[own] = shared[63 - own] + item.broadcast(xs[own], 60);
        });

        assertThat(out)
                .containsExactly(LongStream.range(0, 64)
                        .map(k -> xs[63 - (int) k] + xs[60])
                        .toArray());
    }

    @OnEveryDevice
    void indexWithAllTheirBits(Device device) {
        long[] xs = values(1001);
        long[] far = {(1L << 32) + 1};
        try (LongArray array = device.longs(xs)) {
            device.forEachLong(array.longLength(), i -> array.set(i, array.get(i) - i));

            assertThat(array.toArray())
                    .containsExactly(
                            LongStream.range(0, 1001).map(k -> xs[(int) k] - k).toArray());
            assertThatThrownBy(() -> device.forEach(1, i -> far[i] = array.get(far[i])))
                    .isInstanceOf(KernelFaultException.class)
                    .hasMessageContaining("4294967297");
        }
    }
}
