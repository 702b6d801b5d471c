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
            # device,              vendor, least, most, canRequire, required, size, exact
            GeForce,               NVIDIA, 32,    32,   true,       0,        32,   32
            RDNA,                  AMD,    32,    64,   true,       32,       32,   32
            Vega,                  AMD,    64,    64,   true,       0,        32,   64
            Iris Xe,               INTEL,  8,     32,   true,       32,       32,   32
            Arc B580,              INTEL,  16,    32,   true,       32,       32,   32
            Intel under MoltenVK,  INTEL,  8,     32,   false,      0,        8,    0
            M1 under MoltenVK,     APPLE,  4,     32,   false,      0,        32,   32
            Adreno,                OTHER,  64,    128,  true,       64,       32,   64
            lavapipe,              OTHER,  8,     8,    true,       0,        8,    8
            """)
    void eachDeviceGetsTheWidthNearestToAWarpThatItIsSureToRun(
            String device, Vendor vendor, int least, int most, boolean canRequire, int required, int size, int exact) {
        SubgroupWidths widths = new SubgroupWidths(least, most, canRequire, true, 64).on(vendor);
        assertThat(widths.required()).as(device).isEqualTo(required);
        assertThat(widths.subgroupSize()).isEqualTo(size);
        assertThat(widths.exact()).isEqualTo(exact);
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
        SubgroupWidths vega = new SubgroupWidths(64, 64, true, true, 16);
        assertThat(vega.requestFor(kernel(128, true, true))).isEqualTo(new Request(0, true));
        assertThat(vega.requestFor(kernel(96, true, true))).isEqualTo(new Request(0, false));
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
