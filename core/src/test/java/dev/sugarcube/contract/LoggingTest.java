package dev.sugarcube.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.CapturedLog;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Threads;
import java.util.List;
import org.junit.jupiter.api.Test;

@NeverHangs
class LoggingTest {
    private static List<String> logOf(String topic, String level) {
        try (CapturedLog log = CapturedLog.start()) {
            try (FakeDevice fake = new FakeAdapter().start(CapturedLog.settings(topic, level))) {
                IntArray array = fake.device().ints(new int[] {987_654, 987_654, 987_654});
                Kernels.set(fake.device(), array, 987_654);
                assertThat(array.toArray()).containsOnly(987_654);
            }
            return log.containing("");
        }
    }

    @Test
    void tasksAreDescribedBySizeAndNeverByData() {
        assertThat(String.join("\n", logOf("streams", "full")))
                .contains("write 12 bytes", "over 3 items", "Kernels.java", "read 12 bytes")
                .doesNotContain("987654");
        assertThat(logOf("streams", "basic")).isNotEmpty().allMatch(line -> line.matches("info: submitted \\d+ tasks"));
    }

    @Test
    void pagesAreLoggedAsTheyComeAndGo() {
        assertThat(logOf("memory", "basic"))
                .contains("info: reserved a DEVICE page of 1048576 bytes", "info: freed a DEVICE page of 1048576 bytes")
                .allMatch(line -> line.contains(" page of "));
    }

    @Test
    void theFullLevelAddsAKernelsSourceToItsName() {
        assertThat(logOf("compilation", "off")).isEmpty();
        assertThat(logOf("compilation", "basic")).singleElement().asString().contains("Kernels.java");
        assertThat(logOf("compilation", "full")).hasSize(2).last().asString().contains("buffer1[");
    }

    @OnEveryDevice
    void everyLaunchOfManyThreadsFromAColdStartIsCountedAndCompiledOnce(Device shared) {
        Settings settings = CapturedLog.settings("profiling", "basic").with("log.compilation.level", "basic");
        try (CapturedLog log = CapturedLog.start()) {
            try (Device device = Sugarcube.open(shared.info().id(), settings)) {
                Threads.race(8, _ -> {
                    IntArray counts = device.ints(100);
                    for (int launch = 0; launch < 500; launch++) {
                        device.forEach(100, i -> counts.set(i, counts.get(i) + 1));
                    }

                    assertThat(counts.toArray()).containsOnly(500);
                });
            }

            assertThat(log.containing("launches of")).singleElement().asString().startsWith("info: 4000 launches");
            assertThat(log.containing("compiled")).hasSize(1);
        }
    }
}
