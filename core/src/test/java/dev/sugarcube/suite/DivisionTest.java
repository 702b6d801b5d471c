package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.routines.math.FusedFloat;
import dev.sugarcube.routines.math.HardQuotients;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.PlainJava;
import java.util.stream.IntStream;

/** Float division and square root, whose quick forms depend on each GPU's own estimates. */
class DivisionTest {
    private static final int SIGNIFICANDS = 1 << 23;

    @OnEveryDevice
    void everySignificandHasJavasRootAndQuotient(Device device) {
        int stride = Breadth.isFull(device) ? 1 : 13;
        float[] roots = new float[2 * SIGNIFICANDS / stride];
        float[] quotients = new float[roots.length];

        device.forEach(roots.length, i -> {
            roots[i] = (float) Math.sqrt(fromOne(i * stride));
            quotients[i] = fromOne((i * 0x9E3779B1) >>> 8) / fromOne(i * stride);
        });

        assertThat(IntStream.range(0, roots.length)
                        .filter(i -> roots[i] != (float) Math.sqrt(fromOne(i * stride))
                                || quotients[i] != fromOne((i * 0x9E3779B1) >>> 8) / fromOne(i * stride))
                        .limit(10))
                .isEmpty();
    }

    private static float fromOne(int steps) {
        return Float.intBitsToFloat(Float.floatToRawIntBits(1) + steps);
    }

    /** Neighbouring operations share one test of their operands, any of which may be the unusual one. */
    @OnEveryDevice
    void chainsAreExactOnHardAndUnusualOperands(Device device) {
        float[] unusual = {0, -0f, 1, -3, 0x1p-63f, 0x1.8p-62f, 0x1.fp61f, 0x1p62f, 0x1p-100f, 3e38f, 1 / 0f, 0 / 0f};
        int count = FusedFloat.HARD_CASES + unusual.length * unusual.length * unusual.length;
        float[] a = new float[count];
        float[] b = new float[count];
        float[] c = new float[count];
        for (int i = 0; i < count; i++) {
            boolean hard = i < FusedFloat.HARD_CASES;
            a[i] = hard ? HardQuotients.dividend(i) : unusual[i % unusual.length];
            b[i] = hard ? HardQuotients.divisor(i) : unusual[i / unusual.length % unusual.length];
            c[i] = hard ? FusedFloat.hardRadicand(i) : unusual[i / unusual.length / unusual.length % unusual.length];
        }

        PlainJava.assertSameAsJava(
                device,
                new float[4 * count],
                out -> i -> {
                    float x = a[i];
                    float y = b[i];
                    float z = c[i];
                    float quotient = x / y;
                    float root = (float) Math.sqrt(z);
                    float both = quotient / root;
                    float fromZero = 0 / (float) Math.sqrt(-both) + y / 0;
                    out[4 * i] = quotient;
                    out[4 * i + 1] = root;
                    out[4 * i + 2] = both;
                    out[4 * i + 3] = fromZero;
                },
                a,
                b,
                c);
    }

    @OnEveryDevice
    void aDividendThatIsKnownToBeZeroGivesJavasZeroOrNaN(Device device) {
        double[] divisors = {-2.5, 2.5, Double.NaN, 0.0, -0.0, Double.NEGATIVE_INFINITY};

        PlainJava.assertSameAsJava(
                device,
                new double[4 * divisors.length],
                out -> i -> {
                    double[] zeros = new double[4];
                    zeros[i & 3] /= divisors[i];
                    out[4 * i] = 0.0 / divisors[i];
                    out[4 * i + 1] = -0.0 / divisors[i];
                    out[4 * i + 2] = zeros[i & 3];
                    out[4 * i + 3] = 0f / (float) divisors[i];
                },
                divisors);
    }
}
