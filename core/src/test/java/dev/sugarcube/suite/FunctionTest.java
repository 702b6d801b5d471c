package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.KernelCode.Language;
import dev.sugarcube.Unroll;
import dev.sugarcube.testing.OnEveryDevice;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Large routines and methods stay functions, and mean what they would if they were inlined. */
class FunctionTest {
    private static Kernel1D sines(double[] x, int calls) {
        return i -> {
            double value = x[i];
            for (@Unroll int k = 0; k < calls; k++) {
                value = Math.sin(value);
            }
            x[i] = value;
        };
    }

    @ParameterizedTest
    @EnumSource(names = {"PTX", "SPIRV", "WGSL"})
    void sixteenSinesTakeLittleMoreCodeThanOne(Language language) {
        double[] x = new double[1000];
        int one = KernelCode.of(x.length, sines(x, 1)).bytes(language).length;
        assertThat(KernelCode.of(x.length, sines(x, 16)).bytes(language).length).isLessThan(one * 3 / 2);
    }

    @OnEveryDevice
    void callsOfARoutineShareItsLongTail(Device device) {
        // The JDK's own Math may differ in the last bit, which a float hides for these.
        double[] x = {0.3, -2.5, 1e-310, 700, Double.NaN, 41, -1e300};
        assertSameAsJava(
                device, new float[x.length], out -> i -> out[i] = (float) (Math.expm1(x[i]) + Math.expm1(x[i] / 8)), x);
    }
}
