package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.Reduce;
import dev.sugarcube.kernels.Scan;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/** {@link Reduce#sum} against {@code sum}, or {@link Scan#inclusiveSum} against {@code cumsum}. */
final class GpuSums extends GpuPass {
    private static final int SAMPLES = 128;
    private static final int BLOCK = 1 << 12;

    private final boolean isPrefix;

    GpuSums(boolean isPrefix, GpuDriver driver, Map<String, Double> targets) {
        super(isPrefix ? "prefix-sum" : "sum", isPrefix ? 2 : 1, driver, targets);
        this.isPrefix = isPrefix;
    }

    @Override
    Trial prepare(Device device, int length) {
        Operand in = Operand.random(device, Format.F32, 1, length);
        Operand out = Operand.random(device, Format.F32, 2, isPrefix ? length : 1);
        return new Trial(
                isPrefix
                        ? () -> Scan.inclusiveSum(
                                device, in.floats().array(), out.floats().array())
                        : () -> Reduce.sum(
                                device, in.floats().array(), out.floats().array()),
                () -> check(in, out, length),
                () -> Operand.closeAll(in, out));
    }

    private void check(Operand in, Operand out, int length) {
        double[] blocks = IntStream.range(0, length / BLOCK)
                .parallel()
                .mapToDouble(block -> sum(in, block * BLOCK, (block + 1) * BLOCK))
                .toArray();
        out.check(
                isPrefix ? SAMPLES : 1,
                index -> {
                    int end = isPrefix ? index + 1 : length;
                    return Arrays.stream(blocks, 0, end / BLOCK).sum() + sum(in, end - end % BLOCK, end);
                },
                // The sums grow as the root of the length.
                64 * Format.F32.roundoff * Math.sqrt(length));
    }

    private static double sum(Operand in, int from, int to) {
        double sum = 0;
        for (int i = from; i < to; i++) {
            sum += in.at(i);
        }
        return sum;
    }
}
