package dev.sugarcube.driver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.DeviceKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            Linux,      false, DISCRETE,   0x10DE,  NVIDIA H100 80GB HBM3,         false
            Linux,      true,  SOFTWARE,   0x10005, llvmpipe,                      false
            Windows 11, false, SOFTWARE,   0x1414,  Microsoft Basic Render Driver, false
            Linux,      true,  DISCRETE,   0x10DE,  NVIDIA RTX A4000,              true
            Linux,      false, DISCRETE,   0x10DE,  NVIDIA GeForce RTX 3060,       true
            Linux,      false, DISCRETE,   0x1002,  AMD Radeon RX 6600,            true
            Linux,      false, INTEGRATED, 0x8086,  Intel(R) Xe Graphics,          true
            Windows 11, false, DISCRETE,   0x10DE,  NVIDIA RTX A4000,              true
            Mac OS X,   false, INTEGRATED, 0,       Apple M1,                      true
            """)
    void onlySoftwareAndNvidiasServersAreFreeOfAWatchdog(
            String system, boolean hasDisplay, DeviceKind kind, long pciId, String name, boolean hasWatchdog) {
        assertThat(new Host(system, hasDisplay).hasWatchdogOn(kind, Vendor.of(pciId, name), name))
                .isEqualTo(hasWatchdog);
    }
}
