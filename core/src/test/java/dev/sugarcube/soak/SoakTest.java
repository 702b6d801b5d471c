package dev.sugarcube.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.ProcessResult;
import dev.sugarcube.testing.SoftwareGpus;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code -Dsugarcube.test.soakSeconds=600} makes it the full soak. */
@SoftwareGpus({})
class SoakTest {
    private static final int SECONDS = Integer.getInteger("sugarcube.test.soakSeconds", 1);

    @OnEveryDevice
    void nothingGrows(Device device) {
        assumeTrue(Gauge.canRead(), "the gauges need Linux");

        // The validation layer has caches of its own.
        ProcessResult result = ChildJvm.of(Soak.class)
                .options(Soak.JVM_OPTIONS)
                .property("sugarcube.strict", "false")
                .lasting(Duration.ofSeconds(SECONDS))
                .run(device.info().id(), Integer.toString(SECONDS));

        System.out.print(result.output());
        assertThat(result.status()).as(result.output()).isZero();
        assertThat(result.output()).contains("FILE_DESCRIPTORS flat");
    }

    @Test
    void aLeakIsToldFromWarmingUpAndFromAPassingPeak() throws IOException {
        assumeTrue(Gauge.canRead(), "the gauges need Linux");
        List<InputStream> leaked = new ArrayList<>();
        List<Long> readings = new ArrayList<>();
        while (readings.size() < 12) {
            for (int file = 0; file < 10; file++) {
                leaked.add(Files.newInputStream(Path.of("/proc/self/status")));
            }
            readings.add(Gauge.FILE_DESCRIPTORS.read());
        }
        for (InputStream file : leaked) {
            file.close();
        }

        assertThat(Gauge.FILE_DESCRIPTORS.isFlat(readings)).isFalse();
        assertThat(Gauge.FILE_DESCRIPTORS.isFlat(List.of(1L, 5L, 8L, 9L, 9L, 9L, 9L, 20L, 9L, 9L, 9L, 30L)))
                .isTrue();
    }
}
