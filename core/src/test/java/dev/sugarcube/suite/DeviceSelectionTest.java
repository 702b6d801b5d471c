package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.ProcessResult;
import dev.sugarcube.testing.TestDevices;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class DeviceSelectionTest {
    @BeforeAll
    static void enableChecks() {
        TestDevices.enableChecks();
    }

    @Test
    void devicesHaveDistinctIdsAndGpusComeFirst() {
        List<DeviceInfo> devices = Sugarcube.devices();

        assertThat(devices).extracting(DeviceInfo::id).doesNotHaveDuplicates();
        assertThat(devices).allSatisfy(info -> {
            assertThat(info.id()).startsWith(info.driver());
            assertThat(info.name()).isNotBlank();
        });
        assertThat(devices).extracting(info -> !info.isGpu()).isSorted();
        assertThat(devices)
                .filteredOn(info -> info.driver().equals("cpu"))
                .singleElement()
                .matches(info -> !info.isGpu());
        assertThat(devices).noneMatch(info -> info.name().contains("llvmpipe") && info.isGpu());
    }

    @OnEveryDevice
    void aDeviceOpensByItsIdAndByItsDriver(Device device) {
        DeviceInfo info = device.info();
        assertThat(Sugarcube.devices()).extracting(DeviceInfo::id).contains(info.id());

        try (Device byId = Sugarcube.open(info.id());
                Device byDriver = Sugarcube.open(info.driver())) {
            assertThat(byId.info().id()).isEqualTo(info.id());
            assertThat(byDriver.info().driver()).isEqualTo(info.driver());
        }
    }

    @Test
    void aBadNameIsRefusedWithAFix() {
        for (String name : List.of("abacus", "vulkan:99", "vulkan:-1", "vulkan:first", "cpu:7")) {
            assertThatThrownBy(() -> Sugarcube.open(name).close(), "opening %s", name)
                    .isInstanceOf(SugarcubeException.class)
                    .hasMessageContainingAll(name, "Fix:");
        }
    }

    @Test
    void theDefaultIsTheBestGpuOrElseTheCpu() {
        DeviceInfo expected = Sugarcube.devices().stream()
                .filter(info -> info.isGpu() || info.driver().equals("cpu"))
                .findFirst()
                .orElseThrow();

        assertThat(ChildJvm.of(Open.class).run().output()).contains("opened " + expected.id());
    }

    @OnEveryDevice
    void theEnvironmentChoosesTheDefault(Device device) {
        String id = device.info().id();

        assertThat(ChildJvm.of(Open.class)
                        .environment("SUGARCUBE_DEVICE", id)
                        .run()
                        .output())
                .contains("opened " + id);
    }

    @Test
    void aBadNameInTheEnvironmentIsRefused() {
        ProcessResult result = ChildJvm.of(Open.class)
                .environment("SUGARCUBE_DEVICE", "abacus")
                .run();

        assertThat(result.output())
                .contains("SugarcubeException", "abacus", "Fix:")
                .doesNotContain("opened ");
    }

    @Test
    void withoutAVulkanDriverOnlyTheDefaultFallsBack() {
        ChildJvm jvm = ChildJvm.of(Open.class)
                .environment("VK_DRIVER_FILES", "no-such-driver.json")
                .environment("VK_ICD_FILENAMES", "no-such-driver.json");

        assertThat(jvm.run().output()).contains("opened ").doesNotContain("opened vulkan");
        assertThat(jvm.run("vulkan").output())
                .contains("SugarcubeException", "Fix:")
                .doesNotContain("opened ");
    }

    static final class Open {
        private Open() {}

        public static void main(String[] args) {
            try (Device device = args.length == 0 ? Sugarcube.open() : Sugarcube.open(args[0])) {
                System.out.println("opened " + device.info().id());
            }
        }
    }
}
