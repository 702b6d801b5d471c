package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.Matrices;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * {@link Matrices#multiply} against {@code a @ b}. With one row or one column, its speed is that of reading the matrix.
 * Bytes and fp8 meet {@code _int_mm} and {@code _scaled_mm}, with the column-major {@code b} that those take best, and give ints and bfloat16s.
 */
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
        return multiplications(sizes)
                / (hasVector() ? 1.5e12 : format == Format.F32 || format == Format.F64 ? 25e12 : 300e12);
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
        boolean isSmall = format.bytes == Byte.BYTES;
        Format outFormat = isSmall ? (format == Format.I8 ? Format.I32 : Format.BF16) : format;
        try (Operand a = Operand.random(device, format, 1, m, k);
                Operand b =
                        isSmall ? Operand.random(device, format, 2, n, k) : Operand.random(device, format, 2, k, n);
                Operand out = Operand.random(device, outFormat, 3, m, n)) {
            Launcher on = format == Format.E4M3_FAST ? device.fastMath() : device;
            Tensor<?> right = isSmall ? b.tensor().transposed(0, 1) : b.tensor();
            Runnable launch = format == Format.TF32
                    ? () -> Matrices.multiplyTf32(device, a.floats(), b.floats(), out.tensor())
                    : () -> Matrices.multiply(on, a.tensor(), right, out.tensor());
            launch.run();
            // Roundings fall either way, so those of the sums add up to about k of them, and of the inputs to its root.
            double ofSums = 8.0 * k * Math.min(format.roundoff, Format.F32.roundoff);
            double ofInputs = format == Format.TF32 ? 4 * Math.sqrt(k) * format.roundoff : 0;
            // The matrix units keep about 14 bits of a sum of fp8.
            double ofUnits =
                    format == Format.E4M3_FAST ? k * 0x1p-13 : format == Format.E4M3 ? Math.sqrt(k) * 0x1p-10 : 0;
            out.check(
                    SAMPLES,
                    index -> IntStream.range(0, k)
                            .mapToDouble(i -> a.at(index / n * k + i)
                                    * b.at(right.layout().indexOf(i, index % n)))
                            .sum(),
                    ofSums + ofInputs + ofUnits);
            return time(device, launch);
        }
    }
}
