package dev.sugarcube.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.HalfArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.testing.OnEveryDevice;

class RetypedViewTest {
    @OnEveryDevice
    void viewsShareTheirBytesInTransfersAndKernels(Device device) {
        ByteArray arena = device.bytes(64);
        FloatArray floats = arena.slice(4, 16).asFloats();
        IntArray counts = arena.slice(20, 8).asInts();
        HalfArray halves = arena.slice(30, 8).asHalves();
        halves.copyFrom(new float[] {1, 2, 3, 4});

        device.forEach(4, i -> {
            floats.set(i, halves.get(i));
            counts.set(i % 2, counts.get(i % 2) + i);
        });

        assertThat(floats.toArray()).containsExactly(1, 2, 3, 4);
        assertThat(floats.asInts().get(1)).isEqualTo(Float.floatToRawIntBits(2));
        assertThat(arena.slice(0, 8).toArray()).containsExactly(0, 0, 0, 0, 0, 0, 0x80, 0x3f);
        assertThat(counts.toArray()).containsExactly(2, 4);
        assertThat(arena.asLongs().get(3) & 0xffff_ffffL).isEqualTo(4);
    }

    @OnEveryDevice
    void graphsAndOverlappingViewsSeeEachWrite(Device device) {
        FloatArray floats = device.floats(8);
        IntArray bits = floats.asInts();
        IntArray shifted = floats.slice(1, 7).asInts();
        Runnable step = () -> device.forEach(4, i -> {
            bits.set(2 * i + 1, bits.get(2 * i + 1) + i);
            bits.set(2 * i, 2 * shifted.get(2 * i));
        });

        try (Graph graph = device.capture(step)) {
            graph.replay();
            step.run();
        }

        assertThat(bits.toArray()).containsExactly(0, 0, 4, 2, 8, 4, 12, 6);
    }

    @OnEveryDevice
    void misuseIsNamed(Device device) {
        IntArray ints = device.ints(new int[] {1, 2, 3});
        FloatArray floats = ints.asFloats();

        assertThatThrownBy(() -> device.forEach(3, i -> floats.set(i, (float) ints.get(i))))
                .isInstanceOf(KernelCompileException.class)
                .hasMessageContaining("the same memory as floats and as ints");
        assertThat(ints.toArray()).containsExactly(1, 2, 3);
        assertThatIllegalArgumentException().isThrownBy(ints::asLongs).withMessageContaining("multiples of 2");
        assertThatIllegalArgumentException()
                .isThrownBy(ints.slice(1, 2)::asLongs)
                .withMessageContaining("start at byte 4");
        ints.close();
        assertThatThrownBy(floats::toArray).hasMessageContaining("closed");
    }
}
