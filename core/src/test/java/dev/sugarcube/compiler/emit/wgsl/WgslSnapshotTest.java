package dev.sugarcube.compiler.emit.wgsl;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.sugarcube.Device;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.Prerequisites;
import dev.sugarcube.testing.Snapshots;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The WGSL of a few kernels that compile alike for every device, since they can meet no subnormal. */
class WgslSnapshotTest {
    @TempDir
    Path dump;

    private void assertEmits(String snapshot, Consumer<Device> launch) throws IOException {
        Prerequisites.requireWgpuDevice();
        assumeFalse(OS.MAC.isCurrentOs(), "Metal gets no vectors");
        try (Device device = Sugarcube.open(
                "wgpu",
                Settings.of()
                        .with("dump", dump.toString())
                        .with("dumpFiles", "loaded")
                        .with("cache", false))) {
            launch.accept(device);
        }
        String emitted;
        try (Stream<Path> files = Files.list(dump)) {
            emitted = Files.readString(
                    files.filter(file -> file.getFileName().toString().contains("Snapshot"))
                            .findFirst()
                            .orElseThrow());
        }
        Snapshots.assertMatches(WgslSnapshotTest.class, snapshot + ".wgsl", emitted);
    }

    @Test
    void anElementWiseKernelMovesVectors() throws IOException {
        float[] x = new float[4];
        float[] y = new float[4];

        assertEmits("vectors", device -> device.forEach(x.length, i -> y[i] = 3 * (x[i] + 1)));
    }

    @Test
    void narrowElementsLieInWords() throws IOException {
        short[] in = new short[4];
        byte[] out = new byte[4];

        assertEmits("narrow", device -> device.unchecked().forEach(2, i -> out[2 * i] = (byte) (in[i] >>> 3)));
    }

    @Test
    void aFaultLeavesItsLoopWithoutTheUsersText() throws IOException {
        long[] totals = new long[4];

        assertEmits(
                "fault",
                device -> device.forEach(totals.length, i -> {
                    for (int k = 0; k < i; k++) {
                        if (totals[i] == Long.MIN_VALUE) {
                            throw new IllegalStateException("} fn main() {");
                        }
                        totals[i] += k;
                    }
                }));
    }

    @Test
    void floatsAreComparedAndMadeByTheirBits() throws IOException {
        float[] values = new float[4];

        assertEmits(
                "floats",
                device -> device.unchecked().forEach(2, 2, (column, row) -> {
                    float x = values[2 * row + column];
                    float[] choices = {x, Float.NaN, -0f};
                    values[2 * row + column] = x < 1 ? 2 - choices[0] : choices[row];
                }));
    }
}
