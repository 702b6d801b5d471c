package dev.sugarcube.driver.wgpu;

import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.FloatMath;
import dev.sugarcube.RecordArray;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.driver.wgpu.ffi.Callback;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The application here makes its device with WebGPU's default limits, no features and no callbacks. */
class AdoptionTest {
    @AutoClose
    private final Rig neighbour = new Rig();

    private final long instance = requireNonNull(neighbour.backend.handles().get("instance"));
    private final long adapter = requireNonNull(neighbour.backend.handles().get("adapter"));
    private final long device = Callback.ask(
                    Callback.Shape.DEVICE_READY,
                    info -> Wgpu.ADAPTER_REQUEST_DEVICE.call(adapter, 0, info),
                    Thread::onSpinWait)
            .value();

    @AfterEach
    void releaseTheApplicationsReference() {
        Wgpu.DEVICE_RELEASE.call(device);
    }

    private Device adopt() {
        return Sugarcube.adoptWgpu(
                MemorySegment.ofAddress(instance), MemorySegment.ofAddress(adapter), MemorySegment.ofAddress(device));
    }

    @Test
    void kernelsRunOnTheApplicationsDeviceWhichOutlivesThem() {
        for (int round = 0; round < 2; round++) {
            try (Device adopted = adopt()) {
                byte[] squares = new byte[7];

                adopted.forEach(squares.length, i -> squares[i] = (byte) (i * i));

                assertThat(squares).containsExactly(0, 1, 4, 9, 16, 25, 36);
                assertThat(adopted.nativeHandles()).containsEntry("device", device);
            }
        }
    }

    @Test
    void theFeaturesAndLimitsAreTheDevicesNotTheAdapters() {
        try (Device adopted = adopt()) {
            long[] longs = new long[1];
            double[] doubles = new double[1];

            assertThat(adopted.info().features())
                    .containsExactly(
                            DeviceFeature.LONG,
                            DeviceFeature.BYTE_ARRAYS,
                            DeviceFeature.SHORT_ARRAYS,
                            DeviceFeature.SUBGROUP_BARRIERS,
                            DeviceFeature.NATIVE_BYTE_DOTS);
            assertThat(adopted.info().subgroupSize()).isOne();
            assertThat(adopted.info().maxGroupSize()).isEqualTo(256);
            assertThat(adopted.info().maxArraysPerKernel()).isLessThan(8);
            assertRefused(() -> adopted.forEach(1, i -> doubles[i] = i), "uses double, which this device lacks");
            adopted.forEach(1, i -> longs[i] = (i + 3L) << 40);
            assertThat(longs).containsExactly(3L << 40);
        }
    }

    @Test
    void floatFunctionsNeedNeitherLongsNorDoubles() {
        float[] xs = {0.3f, 2.5f, 77f, 1e20f};

        try (Device adopted = adopt()) {
            assertSameAsJava(
                    adopted,
                    new float[4 * xs.length],
                    out -> i -> {
                        float x = xs[i];
                        out[4 * i] = 7 / x;
                        out[4 * i + 1] = x % 0.7f;
                        out[4 * i + 2] = (float) Math.sqrt(x);
                        out[4 * i + 3] = Math.fma(x, 0.1f, -x);
                    },
                    xs);
            float[] sums = new float[xs.length];
            adopted.forEach(
                    xs.length,
                    i -> sums[i] = FloatMath.sin(xs[i]) + FloatMath.pow(xs[i], 0.01f) + FloatMath.tanh(xs[i]));
            for (int i = 0; i < xs.length; i++) {
                assertThat(sums[i])
                        .isCloseTo(
                                (float) (Math.sin(xs[i]) + Math.pow(xs[i], 0.01f) + Math.tanh(xs[i])), within(1e-5f));
            }
        }
    }

    private record Part(boolean z, byte b, short s, int i, long l, float f) {
        Part next() {
            return new Part(!z, (byte) (b + i), (short) (s - b), i + s, l * 31 + i, f + 1);
        }
    }

    private record Wide(Part first, Part second) {
        static Wide at(int i) {
            Part part = new Part(i % 3 == 0, (byte) i, (short) -i, 7 * i, (long) i << 40, i);
            return new Wide(part, part.next().next());
        }

        Wide next() {
            return new Wide(second.next(), first.next());
        }
    }

    private record Sums(float a, float b, float c, float d, int e, int f, int g, long h) {}

    @Test
    void recordsMayHaveMoreColumnsThanTheDeviceHasBindings() {
        int count = 1031;
        Wide[] input = IntStream.range(0, count).mapToObj(Wide::at).toArray(Wide[]::new);
        int[] places = IntStream.range(0, count).map(i -> count - 1 - i).toArray();
        try (Device adopted = adopt()) {
            RecordArray<Wide> in = adopted.records(input);
            RecordArray<Wide> out = adopted.records(Wide.class, count + 1).slice(1, count);
            RecordArray<Sums> sums = adopted.records(Sums.class, 1);

            adopted.forEach(count, i -> in.set(i, in.get(i).next()));
            adopted.forEach(count, i -> out.set(places[i], in.get(i)));
            adopted.forEach(4, i -> {
                Sums old = sums.get(0);
                sums.set(
                        0,
                        new Sums(
                                old.a + i,
                                old.b + 1,
                                old.c - i,
                                Math.max(old.d, i),
                                old.e + i,
                                old.f | i,
                                old.g + 2,
                                old.h + 1));
            });

            assertThat(List.of(out.toArray()).reversed())
                    .isEqualTo(Stream.of(input).map(Wide::next).toList());
            assertThat(sums.get(0)).isEqualTo(new Sums(6, 4, -6, 3, 6, 3, 8, 4));
        }
    }

    @Test
    void aNullHandleIsRefused() {
        assertThatThrownBy(() -> Sugarcube.adoptWgpu(
                        MemorySegment.ofAddress(instance), MemorySegment.ofAddress(adapter), MemorySegment.NULL))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("NULL");
    }
}
