package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.OnEveryDevice;

class MissingNativesTest {
    @OnEveryDevice
    void lwjglsOwnLibraryIsNamedInsteadOfTheGpusDriver(Device device) {
        assumeTrue(device.info().driver().equals("vulkan"), "only vulkan uses LWJGL");

        String output = ChildJvm.of(ExitTest.Abandon.class)
                .property("org.lwjgl.libname", "absent")
                .run(device.info().id(), "return")
                .output();

        assertThat(output).contains("Fix: put the lwjgl natives jar").doesNotContain("Vulkan loader");
    }
}
