package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.Matrices;
import java.util.Map;
import java.util.stream.IntStream;

/** {@link Matrices#multiply} against {@code a @ b}. With one row or one column, its speed is that of reading the matrix. */
final class GpuProduct extends LibraryBenchmark {
    private static final int SAMPLES = 128;

    private final Format format;
    private final int rows;
    private final int depth;
    private final int columns;

    GpuProduct(Format format, int rows, int depth, int columns, GpuDriver driver, Map<String, Double> targets) {
        super(driver, targets);
        this.format = format;
        this.rows = rows;
        this.depth = depth;
        this.columns = columns;
    }

    private boolean hasVector() {
        return rows == 1 || columns == 1;
    }

    @Override
    public String name() {
        String shape = hasVector() ? (rows == 1 ? "left" : "right") : String.valueOf(rows);
        return String.join("-", hasVector() ? "matvec" : "matmul", format.toString(), shape, driver.id());
    }

    @Override
    public String work(Setup.Sizes sizes) {
        int m = scaled(rows, sizes);
        return "matrix product " + format + ", "
                + (rows == depth && depth == columns
                        ? m + "^3"
                        : m + " x " + scaled(depth, sizes) + " x " + scaled(columns, sizes));
    }

    @Override
    String operation(Setup.Sizes sizes) {
        return "matmul:%s:%s:%s:%s"
                .formatted(format, scaled(rows, sizes), scaled(depth, sizes), scaled(columns, sizes));
    }

    private double multiplications(Setup.Sizes sizes) {
        return (double) scaled(rows, sizes) * scaled(depth, sizes) * scaled(columns, sizes);
    }

    @Override
    double roughSeconds(Setup.Sizes sizes) {
        return multiplications(sizes) / (hasVector() ? 1.5e12 : format.roundoff < 1e-6 ? 25e12 : 300e12);
    }

    @Override
    String figure(Setup.Sizes sizes, double seconds) {
        return hasVector()
                ? Row.bandwidth((long) (multiplications(sizes) * format.bytes), seconds)
                : teraflops(2 * multiplications(sizes), seconds);
    }

    @Override
    double secondsPerLaunch(Device device, Setup.Sizes sizes) {
        int m = scaled(rows, sizes);
        int k = scaled(depth, sizes);
        int n = scaled(columns, sizes);
        try (Operand a = Operand.random(device, format, 1, m, k);
                Operand b = Operand.random(device, format, 2, k, n);
                Operand out = Operand.random(device, format, 3, m, n)) {
            Runnable launch = format == Format.TF32
                    ? () -> Matrices.multiplyTf32(device, a.floats(), b.floats(), out.tensor())
                    : () -> Matrices.multiply(device, a.tensor(), b.tensor(), out.tensor());
            launch.run();
            // Roundings fall either way, so those of the sums add up to about k of them, and of the inputs to its root.
            double ofSums = 8.0 * k * (format == Format.F64 ? Format.F64 : Format.F32).roundoff;
            double ofInputs = format == Format.TF32 ? 4 * Math.sqrt(k) * format.roundoff : 0;
            out.check(
                    SAMPLES,
                    index -> IntStream.range(0, k)
                            .mapToDouble(i -> a.at(index / n * k + i) * b.at(i * n + index % n))
                            .sum(),
                    ofSums + ofInputs);
            return time(device, launch);
        }
    }
}
