package dev.sugarcube.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostTest {
    @Test
    void aLibraryIsNeverLookedForInTheWorkingFolder(@TempDir Path root) throws IOException {
        Host windows = new Host("Windows 11", true);
        Path inSystem = Files.createDirectory(root.resolve("System32")).resolve("gpu.dll");
        Path tools = Files.createDirectory(root.resolve("tools"));
        Path onPath = Files.createFile(tools.resolve("gpu.dll"));
        String relative = Path.of("").toAbsolutePath().relativize(tools).toString();
        String path = String.join(File.pathSeparator, relative, "", tools.toString());

        assertThat(windows.library("gpu.dll", root.toString(), relative)).isEqualTo(inSystem.toString());
        assertThat(windows.library("gpu.dll", root.toString(), path)).isEqualTo(onPath.toString());
        Files.createFile(inSystem);
        assertThat(windows.library("gpu.dll", root.toString(), path)).isEqualTo(inSystem.toString());
        assertThat(new Host("Mac OS X", true).library("libgpu.dylib")).isEqualTo("/usr/local/lib/libgpu.dylib");
        assertThat(new Host("Linux", true).library("libgpu.so.1")).isEqualTo("libgpu.so.1");
    }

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
            String system, boolean hasDisplay, AdapterKind kind, long pciId, String name, boolean hasWatchdog) {
        assertThat(new Host(system, hasDisplay).hasWatchdogOn(kind, Vendor.of(pciId, name), name))
                .isEqualTo(hasWatchdog);
    }
}
