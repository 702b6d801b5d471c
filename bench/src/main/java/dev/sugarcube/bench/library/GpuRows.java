package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.Norm;
import dev.sugarcube.kernels.Softmax;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/** {@link Softmax} against {@code softmax}, or {@link Norm#layer} against {@code layer_norm}. */
final class GpuRows extends GpuPass {
    private static final int WIDTH = 4096;
    private static final int SAMPLES = 128;
    private static final double EPSILON = 1e-5;

    private final boolean isNorm;

    GpuRows(boolean isNorm, GpuDriver driver, Map<String, Double> targets) {
        super(isNorm ? "layer-norm" : "softmax", 2, driver, targets);
        this.isNorm = isNorm;
    }

    @Override
    String elements(int logLength) {
        return (1 << logLength) / WIDTH + " x " + WIDTH;
    }

    @Override
    Trial prepare(Device device, int length) {
        Operand in = Operand.random(device, Format.F32, 1, length / WIDTH, WIDTH);
        Operand out = Operand.random(device, Format.F32, 2, length / WIDTH, WIDTH);
        Operand weight = Operand.random(device, Format.F32, 3, WIDTH);
        FloatArray both = weight.floats().array();
        return new Trial(
                isNorm
                        ? () -> Norm.layer(device, in.floats(), both, both, out.floats(), EPSILON)
                        : () -> Softmax.along(device, in.floats(), out.floats(), 1),
                () -> out.check(SAMPLES, index -> expected(in, weight, index), isNorm ? 1e-6 : 1e-6 / WIDTH),
                () -> Operand.closeAll(in, out, weight));
    }

    private double expected(Operand in, Operand weight, int index) {
        int column = index % WIDTH;
        double[] row = IntStream.range(0, WIDTH)
                .mapToDouble(i -> in.at(index - column + i))
                .toArray();
        if (!isNorm) {
            return Math.exp(row[column]) / Arrays.stream(row).map(Math::exp).sum();
        }
        double mean = Arrays.stream(row).sum() / WIDTH;
        double variance = Arrays.stream(row).map(x -> (x - mean) * (x - mean)).sum() / WIDTH;
        return ((row[column] - mean) / Math.sqrt(variance + EPSILON) + 1) * weight.at(column);
    }
}
