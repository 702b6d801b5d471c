package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Captured memory segments and NIO buffers. */
@SoftwareGpus({})
class CapturedMemoryTest {
    private static final int N = 100;
    private static final int BYTES = 16 * N + 8;
    private static final ValueLayout.OfInt BIG_INT = JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN);

    /** Runs the kernel over native memory, on the device and in plain Java. No four of its bytes make a NaN. */
    private static void assertSameEffect(Device device, Function<MemorySegment, Kernel1D> kernel) {
        byte[] bytes = new byte[BYTES];
        Random random = new Random(1);
        IntStream.range(0, BYTES).forEach(i -> bytes[i] = (byte) ((random.nextInt() & 0xBF) | 0x10));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment expected = arena.allocate(BYTES, 8).copyFrom(MemorySegment.ofArray(bytes));
            MemorySegment actual = arena.allocate(BYTES, 8).copyFrom(expected);
            IntStream.range(0, N).forEach(kernel.apply(expected)::run);

            device.forEach(N, kernel.apply(actual));

            assertThat(actual.toArray(JAVA_BYTE)).isNotEqualTo(bytes).isEqualTo(expected.toArray(JAVA_BYTE));
        }
    }

    @OnEveryDevice
    void segmentsOfOneType(Device device) {
        assertSameEffect(device, s -> i -> s.setAtIndex(JAVA_FLOAT, i, 2 * s.get(JAVA_FLOAT, 4L * i) + s.byteSize()));
        assertSameEffect(device, s -> i -> s.setAtIndex(BIG_INT, i % 3, s.getAtIndex(BIG_INT, i % 3) + i));
    }

    @OnEveryDevice
    void structsOfSeveralTypesAndOrders(Device device) {
        assertSameEffect(device, s -> i -> {
            MemorySegment struct = s.asSlice(16L * i, 16);
            struct.set(JAVA_LONG, 8, struct.get(JAVA_LONG, 8) * struct.get(JAVA_INT, 0));
            struct.set(JAVA_FLOAT, 4, -struct.get(JAVA_FLOAT, 4));
        });
        assertSameEffect(device, s -> i -> {
            s.set(JAVA_INT_UNALIGNED, 16L * i + 1 + i % 3, s.get(BIG_INT, 16L * i + 8) + s.get(JAVA_CHAR, 16L * i));
            s.set(JAVA_BOOLEAN, 16L * i + 15, !s.get(JAVA_BOOLEAN, 16L * i + 14));
        });
    }

    @OnEveryDevice
    void buffersOfEitherOrder(Device device) {
        for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            assertSameEffect(device, s -> {
                ByteBuffer bytes = s.asByteBuffer().order(order);
                return i -> bytes.putLong(16 * i, bytes.getShort(16 * i + 10) * (long) bytes.getInt(16 * i + 12));
            });
            assertSameEffect(device, s -> {
                FloatBuffer floats = s.asSlice(3)
                        .asByteBuffer()
                        .order(order)
                        .asFloatBuffer()
                        .position(2)
                        .limit(N + 2);
                return i -> floats.put(floats.position() + i, floats.get(i + 2) + floats.remaining());
            });
        }
    }

    @OnEveryDevice
    void memoryOnTheHeap(Device device) {
        int[] values = IntStream.range(0, N + 5).toArray();
        IntBuffer in = IntBuffer.wrap(values, 5, N).slice().asReadOnlyBuffer();
        int[] results = new int[N];
        MemorySegment out = MemorySegment.ofArray(results);

        device.forEach(N, i -> out.setAtIndex(JAVA_INT, i, in.get(i) - 5));

        assertThat(results).isEqualTo(IntStream.range(0, N).toArray());
        assertRefused(() -> device.forEach(N, i -> values[i] = in.get(i)), "in beside another view");
    }

    @OnEveryDevice
    void badAccessesThrowWhatJavaThrows(Device device) {
        MemorySegment segment = Arena.ofAuto().allocate(10, 8);
        MemorySegment readOnly = segment.asReadOnly();
        MemorySegment bytes = MemorySegment.ofArray(new byte[8]);
        ByteBuffer buffer = ByteBuffer.allocate(8).limit(6);
        ByteBuffer fixed = buffer.asReadOnlyBuffer();

        for (Kernel1D kernel : List.<Kernel1D>of(
                i -> segment.setAtIndex(JAVA_INT, i + 2, 1),
                i -> segment.set(JAVA_INT, i - 4, 1),
                i -> segment.set(JAVA_INT, i + 1, 1),
                i -> segment.asSlice(i + 11).set(JAVA_BYTE, 0, (byte) 1),
                i -> readOnly.set(JAVA_INT, i, 1),
                i -> bytes.set(JAVA_INT, i, 1),
                i -> buffer.putInt(i + 3, 1),
                i -> fixed.put(i, (byte) 1))) {
            assertThat(catchThrowable(() -> device.forEach(1, kernel)))
                    .isInstanceOf(KernelFaultException.class)
                    .hasCauseExactlyInstanceOf(
                            catchThrowable(() -> kernel.run(0)).getClass());
        }
        assertThat(segment.toArray(JAVA_BYTE)).containsOnly(0);
    }
}
