package dev.sugarcube.compiler.lower.arithmetic;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.KernelCode.Language;
import dev.sugarcube.Unroll;
import dev.sugarcube.testing.ChangedTargets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Hundreds of divisions share their code on a GPU with a fused {@code fma}, as is that of {@link KernelCode}. */
class FuseDivisionsTest {
    private final float[] x = {0.3f, -2.5f, 1e-40f, 0, 3e-36f, 7e30f, 12_345.678f};

    private static float shrink(float value) {
        return value / 1.01f;
    }

    private Kernel1D calls(float[] out, int count) {
        float[] in = x;
        return i -> {
            float value = in[i];
            for (@Unroll int k = 0; k < count; k++) {
                value = shrink(value);
            }
            out[i] = value;
        };
    }

    /** Roots come at irregular steps, so that no two parts are alike. */
    private Kernel1D unlikeSteps(float[] out, int count) {
        float[] in = x;
        return i -> {
            float value = in[i];
            int hash = 0;
            for (@Unroll int k = 0; k < count; k++) {
                value = (k * k * 0x9E3779B9) >>> 30 == 0 ? (float) Math.sqrt(Math.abs(value)) : in[i] / value;
                hash = 31 * hash + Float.floatToIntBits(value);
            }
            out[i] = (hash >> 8) ^ (hash & 0xFF);
        };
    }

    @ParameterizedTest
    @EnumSource(names = {"SPIRV", "WGSL"})
    void aDivisionAddsLittleCodeToALargeKernel(Language language) {
        float[] out = new float[x.length];
        // Each takes 5,000 bytes of SPIR-V where it is inlined, and twice that of WGSL.
        assertThat(KernelCode.of(x.length, calls(out, 2000)).bytes(language).length)
                .isLessThan(2000 * 500);
        assertThat(KernelCode.of(x.length, unlikeSteps(out, 600)).bytes(language).length)
                .isLessThan(600 * 2000);
    }

    @Test
    void sharedDivisionsAndRootsAreJavas() {
        try (Device device = ChangedTargets.lavapipeThatFuses()) {
            assertSameAsJava(device, new float[x.length], out -> calls(out, 300), x);
            assertSameAsJava(device, new float[x.length], out -> unlikeSteps(out, 520), x);
        }
    }
}
