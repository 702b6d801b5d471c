package dev.sugarcube.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Adapters;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.DeviceKind;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.driver.Adapter;
import java.lang.reflect.Proxy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceChoiceTest {
    @ParameterizedTest
    @CsvSource({"vulkan,3,vulkan:3", "' CUDA ',0,cuda:0", "'',wgpu:1,wgpu:1", "cuda,wgpu:1,wgpu:1", "cpu,3,cpu"})
    void namesTheDeviceOfAnAddress(String setting, String address, String name) {
        assertThat(new DeviceChoice(setting).nameOf(address, List::of)).isEqualTo(name);
    }

    @Test
    void refusesASettingThatWouldPutAllTasksOnOneGpu() {
        assertThatThrownBy(() -> new DeviceChoice("cuda:0").nameOf("1", List::of))
                .hasMessage("""
                        spark.sugarcube.device names the one device "cuda:0", whatever Spark assigns.
                        Fix: set it to a driver alone, as in cuda.""");
    }

    @Test
    void doesNotTakeTheCpuForAnAssignedGpu() {
        try (Device cpu = Sugarcube.open("cpu")) {
            assertThatThrownBy(() -> new DeviceChoice("").nameOf("0", () -> List.of(cpu.info())))
                    .hasMessageStartingWith("The executor's best driver has no such GPU among [cpu");
        }
    }

    /** Vulkan lists software after the GPUs that it finds, which may be fewer than Spark's. */
    @Test
    void doesNotTakeSoftwareThatHasTheNumberOfAnAssignedGpu() {
        List<DeviceInfo> devices = List.of(info("cpu:0", DeviceKind.DISCRETE), info("cpu:1", DeviceKind.SOFTWARE));
        var choice = new DeviceChoice("");

        assertThat(choice.nameOf("0", () -> devices)).isEqualTo("cpu:0");
        assertThatThrownBy(() -> choice.nameOf("1", () -> devices)).hasMessage("""
                The executor's best driver has no such GPU among %s.
                Fix: install the GPU's driver there, or set spark.sugarcube.device to cpu.""".formatted(devices));
    }

    private static DeviceInfo info(String id, DeviceKind kind) {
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
        Device first = SharedDevices.get("one", () -> Sugarcube.open("cpu"));

        assertThat(SharedDevices.get("another", () -> Sugarcube.open("cpu:0"))).isSameAs(first);
        assertThat(SharedDevices.get("a third", () -> Sugarcube.open("debug"))).isNotSameAs(first);
    }
}
