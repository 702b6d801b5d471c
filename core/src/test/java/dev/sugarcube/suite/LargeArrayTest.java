package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceKind;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.LongArray;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Set;
import java.util.stream.LongStream;

/** Arrays past 2 GB and 2^31 elements either work or are refused with the limit. */
class LargeArrayTest {
    private static final long HUGE = (1L << 31) + 4099;

    private static boolean isGpu(Device device) {
        return device.info().kind() != DeviceKind.SOFTWARE;
    }

    @OnEveryDevice
    void sixHundredMillionIntsWorkOrTheLimitIsNamed(Device device) {
        assumeTrue(Breadth.isFull(device) || !device.info().driver().equals("cpu"), "it takes cpu seconds");
        int length = 600_000_000;
        long most = device.info().driver().equals("cpu")
                ? Runtime.getRuntime().maxMemory() / 2
                : device.info().maxArrayBytes();
        try (IntArray out = device.ints(length)) {
            device.forEach(length, i -> out.set(i, i));

            assertThat(out.slice(length - 2, 2).toArray()).containsExactly(length - 2, length - 1);
            assertThat(out.get(1 << 29)).isEqualTo(1 << 29);
        } catch (DeviceMemoryException e) {
            assertThat(most).isLessThan(4L * length);
            assertThat(e.getMessage()).contains("2400000000 bytes").containsAnyOf("limit for one array", "-Xmx");
        }
    }

    @OnEveryDevice
    void moreElementsThanAnIntCountsWorkOrTheLimitIsNamed(Device device) {
        if (!Set.of("cuda", "vulkan").contains(device.info().driver())
                || device.info().maxArrayBytes() < HUGE) {
            assertThatThrownBy(() -> device.bytes(HUGE))
                    .isInstanceOf(DeviceMemoryException.class)
                    .hasMessageContainingAll(String.valueOf(HUGE), "limit", "Fix: split");
            return;
        }
        try (ByteArray out = device.bytes(HUGE)) {
            out.fill((byte) 3);
            device.forEachLong(out.longLength(), i -> out.set(i, (byte) (out.get(i) + (i >> 28) + i)));

            for (long i : new long[] {0, 1 << 30, Integer.MAX_VALUE, 1L << 31, HUGE - 1}) {
                assertThat(out.get(i)).isEqualTo((byte) (3 + (i >> 28) + i));
            }
            assertThatThrownBy(out::toArray).hasMessageContaining("longLength()");
            assertThatThrownBy(() -> device.forEach(1, i -> out.set(i, (byte) out.length())))
                    .isInstanceOf(KernelCompileException.class)
                    .hasMessageContaining("Fix: call longLength()");
            device.forEach(1, i -> out.set(Integer.MIN_VALUE + i, (byte) 1));
            assertFault(device::sync, "Index -2147483648 out of bounds for length " + HUGE);
            device.forEachLong(HUGE + 1, i -> out.set(i, (byte) 1));
            assertFault(device::sync, "(item " + HUGE + ")");
        }
    }

    @OnEveryDevice
    void moreItemsThanAnIntCountsEachRunOnce(Device device) {
        assumeTrue(isGpu(device) || device.info().driver().equals("cpu"), "it takes a software GPU too long");
        assumeTrue(Breadth.isFull(device), "it takes cpu seconds");
        try (LongArray last = device.longs(4100)) {
            device.forEachLong(HUGE, i -> {
                if (i >= Integer.MAX_VALUE) {
                    last.set(i - Integer.MAX_VALUE, last.get(i - Integer.MAX_VALUE) + i);
                }
            });

            assertThat(last.toArray())
                    .isEqualTo(LongStream.range(Integer.MAX_VALUE, HUGE).toArray());
        }
    }

    @OnEveryDevice
    void longIndicesWorkOnShortArrays(Device device) {
        try (LongArray out = device.longs(5)) {
            device.forEachLong(5, i -> out.set(i, (i << 40) + out.longLength()));

            assertThat(out.toArray())
                    .isEqualTo(LongStream.range(0, 5).map(i -> (i << 40) + 5).toArray());
        }
    }

    @OnEveryDevice
    void aLongIndexIsCheckedWithAllItsBits(Device device) {
        try (IntArray out = device.ints(5)) {
            device.forEachLong(1, i -> out.set(i + (1L << 32), 1));

            assertThatThrownBy(device::sync)
                    .isInstanceOf(KernelFaultException.class)
                    .hasMessageContainingAll("Index 4294967296 out of bounds for length 5", "LargeArrayTest.java")
                    .hasMessageNotContaining("LongRange");
        }
    }

    @OnEveryDevice
    void impossibleSizesAreRefused(Device device) {
        assertThatThrownBy(() -> device.doubles(Long.MAX_VALUE)).isInstanceOf(DeviceMemoryException.class);
        assertThatThrownBy(() -> device.forEachLong(Long.MAX_VALUE, _ -> {}))
                .hasMessageContaining("at most 274877906944 items");
    }
}
