package dev.sugarcube.compiler.emit.wgsl;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Adapters;
import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.compiler.PassRunner;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Prerequisites;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Kernels that naga would reject or change if they were printed as they stand. */
class WgslLimitsTest {
    private static final Buffer OUT = new Buffer(1, Element.INT);

    @OnEveryDevice
    @SuppressWarnings("IntLongMath") // The ints are meant to overflow.
    void constantsMayOverflowOrBeNoNumbers(Device device) {
        int[] distances = {0, 1, 31, 63};

        assertSameAsJava(
                device,
                new long[8 * distances.length],
                out -> i -> {
                    int distance = distances[i];
                    int largest = Integer.MAX_VALUE;
                    float huge = Float.MAX_VALUE;
                    out[8 * i] = largest + largest * distance + (largest << 4);
                    out[8 * i + 1] = Integer.MIN_VALUE >>> distance;
                    out[8 * i + 2] = Long.MIN_VALUE >>> distance;
                    out[8 * i + 3] = -1L << distance;
                    out[8 * i + 4] = Long.compareUnsigned(distance, -1L);
                    out[8 * i + 5] = Float.floatToIntBits(huge * 2 * distance);
                    out[8 * i + 6] = Double.doubleToLongBits(distance > 1 ? -0.0 : Double.NaN);
                    out[8 * i + 7] = Integer.MIN_VALUE / (distance - 2);
                },
                distances);
    }

    @OnEveryDevice
    void aBadConstantIndexOrDivisorMattersOnlyWhereItIsReached(Device device) {
        int[] values = {1, 2};
        Kernel1D kernel = i -> {
            int[] local = {i, values[i]};
            local[i]++;
            int zero = local.length - 2;
            if (values[i] < 0) {
                local[zero + 2] = local[zero - 1];
            } else if (values[i] > 99) {
                local[i] /= zero;
            }
            values[i] = local[i];
        };

        device.forEach(2, kernel);
        device.unchecked().forEach(2, kernel);
        assertThat(values).containsExactly(1, 4);
        values[0] = -1;
        assertFault(() -> device.forEach(1, kernel), "-1");
    }

    @OnEveryDevice
    void itemsThatStoreToOneByteLeaveOneOfTheirValues(Device device) {
        int[] targets = IntStream.range(0, 1 << 14).map(i -> i / 7).toArray();
        byte[] out = new byte[targets[targets.length - 1] + 1];

        device.forEach(targets.length, i -> out[targets[i]] = (byte) (1 << i % 7));

        assertThat(IntStream.range(0, out.length).map(i -> Integer.bitCount(out[i])))
                .containsOnly(1);
    }

    @Test
    void theDeepestNestingCompilesAndDeeperIsRefused() {
        Prerequisites.requireWgpuDevice();
        try (Backend backend = Adapters.first("wgpu").open()) {
            Target target = new WgslTarget(backend.target().features(), true, false, Quirks.NONE);
            Kernel deepest = nested(WgslTarget.MAX_NESTING);
            Kernel deeper = nested(WgslTarget.MAX_NESTING + 1);
            Signature signature = Signature.of(deepest, 1);

            backend.load(PassRunner.PLAIN.compile(target, deepest, signature, Arithmetic.EXACT, false), signature)
                    .close();

            assertThatThrownBy(() -> PassRunner.PLAIN.compile(target, deeper, signature, Arithmetic.EXACT, false))
                    .isInstanceOf(KernelCompileException.class)
                    .hasMessageContainingAll("nest 127 deep: this device's limit is 126", "Fix:");
        }
    }

    private static Kernel nested(int depth) {
        Builder ir = new Builder();
        return new Kernel(Site.GENERATED, Shape.LINE, false, ir.region(() -> nest(ir, depth)));
    }

    private static void nest(Builder ir, int depth) {
        Constant index = Constant.of(depth);
        if (depth > 0) {
            ir.when(ir.compare(Relation.LESS, ir.load(OUT, index), index), () -> nest(ir, depth - 1));
        }
        ir.store(OUT, index, index);
    }
}
