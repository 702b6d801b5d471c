package dev.sugarcube.driver.vulkan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.driver.Vendor;
import dev.sugarcube.driver.vulkan.SubgroupWidths.Request;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The choice of a subgroup's width, on what vendors' drivers report. */
class SubgroupWidthsTest {
    private static final SubgroupWidths RDNA = new SubgroupWidths(32, 64, true, true, Integer.MAX_VALUE);

    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
            # device,              vendor, least, most, canRequire, required, size, keepsMatrices
            GeForce,               NVIDIA, 32,    32,   true,       0,        32,   true
            RDNA,                  AMD,    32,    64,   true,       32,       32,   true
            Vega,                  AMD,    64,    64,   true,       0,        32,   false
            Iris Xe,               INTEL,  8,     32,   true,       32,       32,   true
            Arc B580,              INTEL,  16,    32,   true,       32,       32,   true
            Intel under MoltenVK,  INTEL,  8,     32,   false,      0,        8,    false
            M1 under MoltenVK,     APPLE,  4,     32,   false,      0,        32,   true
            Adreno,                OTHER,  64,    128,  true,       64,       32,   false
            lavapipe,              OTHER,  8,     8,    true,       0,        8,    true
            """)
    void eachDeviceGetsTheWidthNearestToAWarpThatItIsSureToRun(
            String device,
            Vendor vendor,
            int least,
            int most,
            boolean canRequire,
            int required,
            int size,
            boolean keepsMatrices) {
        SubgroupWidths widths = new SubgroupWidths(least, most, canRequire, true, 64).on(vendor);
        assertThat(widths.required()).as(device).isEqualTo(required);
        assertThat(widths.subgroupSize()).isEqualTo(size);
        assertThat(widths.areExact()).isEqualTo(keepsMatrices);
    }

    @Test
    void onlyAKernelWithSubgroupsAsksAndOnlyOneThatTheyDivideForFullOnes() {
        assertThat(RDNA.requestFor(kernel(256, false, false))).isEqualTo(new Request(0, false));
        assertThat(RDNA.requestFor(kernel(96, true, false))).isEqualTo(new Request(32, true));
        assertThat(RDNA.requestFor(kernel(100, true, false))).isEqualTo(new Request(32, false));
        assertThat(RDNA.requestFor(kernel(128, true, true))).isEqualTo(new Request(32, true));
        SubgroupWidths geforce = new SubgroupWidths(32, 32, true, true, 32);
        assertThat(geforce.requestFor(kernel(128, true, false))).isEqualTo(new Request(0, false));
        assertThat(geforce.requestFor(kernel(128, true, true))).isEqualTo(new Request(0, true));
    }

    @Test
    void aRequiredWidthLimitsTheGroup() {
        assertThat(new SubgroupWidths(8, 32, true, true, 28).maxGroupSize()).isEqualTo(896);
        assertThat(new SubgroupWidths(32, 64, true, true, -1).maxGroupSize()).isEqualTo(Integer.MAX_VALUE);
    }

    private static Signature kernel(int groupSize, boolean needsLanes, boolean hasMatrices) {
        return new Signature(
                "kernel",
                List.of(),
                List.of(),
                groupSize,
                true,
                needsLanes,
                hasMatrices,
                List.of(),
                List.of(),
                Map.of());
    }
}
