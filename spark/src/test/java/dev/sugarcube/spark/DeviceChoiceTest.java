package dev.sugarcube.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Adapters;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.AdapterKind;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceChoiceTest {
    private static final Map<String, String> IN_BUS_ORDER = Map.of("CUDA_DEVICE_ORDER", "PCI_BUS_ID");

    private static String nameOf(String setting, String address, Map<String, String> environment, String... gpus) {
        List<DeviceInfo> devices =
                Stream.of(gpus).map(id -> info(id, AdapterKind.DISCRETE)).toList();
        return new DeviceChoice(setting).nameOf(address, () -> devices, environment);
    }

    @ParameterizedTest
    @CsvSource({"'',0,cuda:0", "' CUDA ',0,cuda:0", "'',wgpu:1,wgpu:1", "cuda,wgpu:1,wgpu:1", "cpu,3,cpu"})
    void namesTheDeviceOfAnAddress(String setting, String address, String name) {
        assertThat(nameOf(setting, address, Map.of(), "cuda:0")).isEqualTo(name);
    }

    @Test
    void takesANumberWhereCudaCountsAsNvidiaSmiDoes() {
        Map<String, String> lastTwo = Map.of("CUDA_DEVICE_ORDER", "PCI_BUS_ID", "CUDA_VISIBLE_DEVICES", "1, 2");

        assertThat(nameOf("", "1", IN_BUS_ORDER, "cuda:0", "cuda:1")).isEqualTo("cuda:1");
        assertThat(nameOf("", "1", lastTwo, "cuda:0", "cuda:1")).isEqualTo("cuda:0");
        assertThat(nameOf("", "2", lastTwo, "cuda:0", "cuda:1")).isEqualTo("cuda:1");
        assertThatThrownBy(() -> nameOf("", "0", lastTwo, "cuda:0", "cuda:1"))
                .hasMessageContaining("Fix: see whether CUDA_VISIBLE_DEVICES lists that number");
        assertThatThrownBy(() -> nameOf("", "1", lastTwo, "cuda:0")).hasMessageContaining("does not tell which");
        assertThatThrownBy(() -> nameOf("", "2", IN_BUS_ORDER, "cuda:0", "cuda:1"))
                .hasMessageContaining("does not tell which");
    }

    @Test
    void refusesANumberThatMayMeanAnotherGpu() {
        assertThatThrownBy(() -> nameOf("", "0", Map.of(), "cuda:0", "cuda:1"))
                .hasMessageEndingWith("Fix: set spark.executorEnv.CUDA_DEVICE_ORDER=PCI_BUS_ID, or have the"
                        + " discovery script print names, such as cuda:0.");
        assertThatThrownBy(() -> nameOf("vulkan", "1", IN_BUS_ORDER, "vulkan:0", "vulkan:1"))
                .hasMessageEndingWith("Fix: have the discovery script print names, such as vulkan:0.");
    }

    @Test
    void refusesASettingThatWouldPutAllTasksOnOneGpu() {
        assertThatThrownBy(() -> nameOf("cuda:0", "1", Map.of())).hasMessage("""
                        spark.sugarcube.device names the one device "cuda:0", whatever Spark assigns.
                        Fix: set it to a driver alone, as in cuda.""");
    }

    @Test
    void doesNotTakeTheCpuForAnAssignedGpu() {
        try (Device cpu = Sugarcube.open("cpu")) {
            assertThatThrownBy(() -> new DeviceChoice("").nameOf("0", () -> List.of(cpu.info()), Map.of()))
                    .hasMessageStartingWith("The executor has no GPU among [cpu");
        }
    }

    /** Vulkan lists software after the GPUs that it finds, which may be fewer than Spark's. */
    @ParameterizedTest
    @ValueSource(strings = {"", "vulkan"})
    void doesNotTakeSoftwareThatHasTheNumberOfAnAssignedGpu(String setting) {
        List<DeviceInfo> devices =
                List.of(info("vulkan:0", AdapterKind.DISCRETE), info("vulkan:1", AdapterKind.SOFTWARE));
        var choice = new DeviceChoice(setting);

        assertThat(choice.nameOf("0", () -> devices, Map.of())).isEqualTo("vulkan:0");
        assertThatThrownBy(() -> choice.nameOf("1", () -> devices, Map.of()))
                .hasMessageStartingWith("That number does not tell which of %s is meant", devices.subList(0, 1));
    }

    private static DeviceInfo info(String id, AdapterKind kind) {
        Adapter cpu = Adapters.first("cpu");
        var adapter = (Adapter) Proxy.newProxyInstance(
                Adapter.class.getClassLoader(),
                new Class<?>[] {Adapter.class},
                (_, method, arguments) -> method.getName().equals("kind") ? kind : method.invoke(cpu, arguments));
        try (Device device = Adapters.open(id, adapter, Settings.of())) {
            return device.info();
        }
    }

    @Test
    void twoNamesOfADeviceShareIt() {
        SharedDevice first = SharedDevice.get("one", () -> Sugarcube.open("cpu"));

        assertThat(SharedDevice.get("another", () -> Sugarcube.open("cpu:0"))).isSameAs(first);
        assertThat(SharedDevice.get("a third", () -> Sugarcube.open("debug"))).isNotSameAs(first);
    }
}
