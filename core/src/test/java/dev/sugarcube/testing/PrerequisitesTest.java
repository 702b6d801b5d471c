package dev.sugarcube.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.sugarcube.Device;
import dev.sugarcube.Sugarcube;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The suite runs without these tools but checks less. Each missing one is a skip here, and a failure in CI. */
class PrerequisitesTest {
    private static final String HOW_TO_GET = "Run ./sugarcube test with micromamba on the PATH, or install ";

    @BeforeAll
    static void enableChecks() {
        TestDevices.enableChecks();
    }

    @Test
    void aVulkanDeviceIsPresent() {
        requireVulkanDevice();
    }

    @Test
    void theValidationLayerIsInstalled() {
        requireVulkanDevice();
        require(
                ValidationLayer.isAvailable(),
                "The Vulkan validation layer is missing, so API use goes unchecked. " + HOW_TO_GET
                        + "vulkan-validation-layers (conda-forge) or vulkan-validationlayers (Debian).");
    }

    @Test
    void emittedModulesReachSpirvVal() {
        requireVulkanDevice();
        require(
                SpirvModules.hasValidator(),
                "spirv-val is not on the PATH, so emitted modules go unchecked. " + HOW_TO_GET + "spirv-tools.");
        int before = SpirvModules.pending().size();
        int[] out = new int[1];

        try (Device device = Sugarcube.open("vulkan")) {
            device.forEach(1, i -> out[i] = 0x5ca1ab1e);
        }

        assertThat(SpirvModules.pending()).hasSizeGreaterThan(before);
        SpirvModules.validateAndDelete();
    }

    private static void requireVulkanDevice() {
        require(
                Sugarcube.devices().stream().anyMatch(device -> device.driver().equals("vulkan")),
                "There is no Vulkan device, so that driver goes untested. " + HOW_TO_GET
                        + "mesa-lavapipe (conda-forge) or mesa-vulkan-drivers (Debian).");
    }

    private static void require(boolean present, String otherwise) {
        if (present) {
            return;
        }
        if (Boolean.parseBoolean(System.getenv("CI"))) {
            throw new AssertionError(otherwise);
        }
        // Build tools count skips without showing their reasons.
        System.err.println("Skipped: " + otherwise);
        abort(otherwise);
    }
}
