package dev.sugarcube.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class DevicesCommandTest {
    @TempDir
    Path folder;

    @Test
    void listsEveryDeviceAndMarksTheBestGpuOrCpu() throws Exception {
        List<Clone.Device> devices = Clone.get().devices();
        Clone.Device best = devices.stream()
                .filter(Clone.Device::isGpu)
                .findFirst()
                .or(() -> devices.stream()
                        .filter(device -> device.id().equals("cpu"))
                        .findFirst())
                .orElseThrow();

        String table = Clone.scriptIn(folder).run("devices").assertSuccess().out();

        for (Clone.Device device : devices) {
            String mark = device.id().equals(best.id()) ? "*" : " ";
            assertThat(table)
                    .containsPattern("(?m)^[%s] %s +[CG]PU +\\Q%s\\E$".formatted(mark, device.id(), device.name()));
        }
    }

    @Test
    void saysWhyADriverHasNoDevice() throws Exception {
        String nothing = folder.resolve("no-driver.json").toString();

        var result = Clone.scriptIn(folder).with("VK_DRIVER_FILES", nothing).run("devices");

        assertThat(result.assertSuccess().out()).doesNotContain("vulkan:0").containsPattern("No vulkan device: \\S+");
    }

    @Test
    void stillListsDevicesWhenTheChosenOneDoesNotExist() throws Exception {
        var result = Clone.scriptIn(folder).with("SUGARCUBE_DEVICE", "abacus").run("devices");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).contains("\n  cpu").doesNotContain("*");
        assertThat(result.err()).contains("Sugarcube.open() fails", "abacus");
    }
}
