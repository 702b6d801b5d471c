import dev.sugarcube.Device;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Graph;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.kernels.CsrMatrix;
import dev.sugarcube.kernels.Reduce;
import dev.sugarcube.kernels.Sparse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/**
 * Solves A x = b by conjugate gradients, for a symmetric, positive definite matrix in a Matrix Market file, and plots the
 * residual. It takes the b for which x is all ones. The file may be a .mtx.gz, as the Matrix Market serves them.
 *
 * <pre>./sugarcube run examples/ConjugateGradients.java matrix.mtx [residual.svg [steps]]</pre>
 */
public class ConjugateGradients {
    static final String USAGE = "Usage: ConjugateGradients.java matrix.mtx [residual.svg [steps]]";
    static final double TOLERANCE = 1e-10;

    /** Gives the residual's length at each step, relative to b's. The matrix's diagonal is the preconditioner. */
    static List<Double> solve(Device gpu, CsrMatrix a, DoubleArray diagonal, DoubleArray b, DoubleArray x, int steps) {
        int n = a.rows();
        try (DoubleArray r = gpu.doubles(n);
                DoubleArray p = gpu.doubles(n);
                DoubleArray ap = gpu.doubles(n);
                DoubleArray rz = gpu.doubles(1);
                DoubleArray oldRz = gpu.doubles(1);
                DoubleArray pap = gpu.doubles(1);
                DoubleArray rr = gpu.doubles(1);
                // The scalars stay on the device, so a step is one replay.
                Graph step = gpu.capture(() -> {
                    Reduce.fold(gpu, n, rz, 0.0, i -> r.get(i) * (r.get(i) / diagonal.get(i)), Double::sum);
                    gpu.forEach(n, i -> p.set(i, r.get(i) / diagonal.get(i) + rz.get(0) / oldRz.get(0) * p.get(i)));
                    Sparse.multiply(gpu, a, p, ap);
                    Reduce.fold(gpu, n, pap, 0.0, i -> p.get(i) * ap.get(i), Double::sum);
                    gpu.forEach(n, i -> {
                        double distance = rz.get(0) / pap.get(0);
                        x.set(i, x.get(i) + distance * p.get(i));
                        r.set(i, r.get(i) - distance * ap.get(i));
                    });
                    gpu.forEach(1, i -> oldRz.set(i, rz.get(i)));
                    Reduce.fold(gpu, n, rr, 0.0, i -> r.get(i) * r.get(i), Double::sum);
                })) {
            gpu.forEach(n, i -> r.set(i, b.get(i)));
            oldRz.set(0, Double.POSITIVE_INFINITY);
            Reduce.fold(gpu, n, rr, 0.0, i -> r.get(i) * r.get(i), Double::sum);
            double first = rr.get(0);
            require(first > 0, "The matrix is singular: each of its rows adds up to zero.");
            List<Double> residuals = new ArrayList<>(List.of(1.0));
            while (residuals.size() <= steps && residuals.getLast() > TOLERANCE) {
                step.replay();
                require(pap.get(0) > 0, "The matrix is not positive definite, which conjugate gradients need.");
                residuals.add(Math.sqrt(rr.get(0) / first));
            }
            return residuals;
        }
    }

    /** The device sorts the entries into rows. */
    static CsrMatrix upload(Device gpu, Triples matrix) {
        int n = matrix.size();
        int entries = matrix.values().length;
        var a = new CsrMatrix(n, n, gpu.ints(n + 1), gpu.ints(entries), gpu.doubles(entries));
        try (var rows = gpu.ints(matrix.rows());
                var columns = gpu.ints(matrix.columns());
                var values = gpu.doubles(matrix.values())) {
            Sparse.fromTriples(gpu, rows, columns, values, a);
        }
        return a;
    }

    /** Returns whether it has converged. Closing the device frees the arrays. */
    static boolean solve(Triples matrix, Path plot, int steps) throws IOException {
        int n = matrix.size();
        try (Device gpu = Sugarcube.open()) {
            CsrMatrix a = upload(gpu, matrix);
            DoubleArray x = gpu.doubles(n);
            DoubleArray b = gpu.doubles(n);
            DoubleArray ones = gpu.doubles(n);
            gpu.forEach(n, i -> ones.set(i, 1));
            Sparse.multiply(gpu, a, ones, b);

            List<Double> residuals = solve(gpu, a, gpu.doubles(matrix.diagonal()), b, x, steps);

            Files.writeString(plot, plot(residuals));
            double error =
                    Arrays.stream(x.toArray()).map(v -> Math.abs(v - 1)).max().orElseThrow();
            System.out.println("Device:   " + gpu.info());
            System.out.println("Matrix:   " + n + " rows, " + a.rowStarts().get(n) + " entries");
            System.out.printf(
                    Locale.ROOT, "Residual: %.1e after %d steps%n", residuals.getLast(), residuals.size() - 1);
            System.out.printf(Locale.ROOT, "Error:    %.1e at most, in an element of x%n", error);
            System.out.println("Wrote:    " + plot);
            return residuals.getLast() <= TOLERANCE;
        }
    }

    public static void main(String[] args) {
        System.exit(run(args));
    }

    /** Returns the exit status. */
    static int run(String[] args) {
        try {
            require(args.length >= 1 && args.length <= 3, USAGE);
            String plot = args.length > 1 ? args[1] : "residual.svg";
            String steps = args.length > 2 ? args[2] : "20000";
            require(plot.toLowerCase(Locale.ROOT).endsWith(".svg") && steps.matches("[1-9]\\d{0,8}"), USAGE);
            require(
                    solve(Triples.read(Path.of(args[0])), Path.of(plot), Integer.parseInt(steps)),
                    "It has not converged. Allow more steps, and check that the matrix is symmetric.");
            return 0;
        } catch (IllegalArgumentException | SugarcubeException e) {
            System.err.println(e.getMessage());
        } catch (IOException e) {
            System.err.println("Cannot write the plot: " + e);
        }
        return 1;
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    // The rest is plain Java that reads the matrix and draws the plot.

    /** The entries of a square matrix, with indices from 0. */
    @SuppressWarnings("ArrayRecordComponent")
    record Triples(int size, int[] rows, int[] columns, double[] values) {
        static Triples read(Path file) {
            // The numbers are ASCII, and this encoding takes any bytes in a comment.
            try (InputStream stored = Files.newInputStream(file);
                    InputStream bytes = file.toString().endsWith(".gz") ? new GZIPInputStream(stored) : stored;
                    var text = new BufferedReader(new InputStreamReader(bytes, StandardCharsets.ISO_8859_1))) {
                return parse(text.lines().iterator());
            } catch (IOException | UncheckedIOException e) {
                throw new IllegalArgumentException("Cannot read " + file + ": " + e, e);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("Cannot read " + file + ": " + e.getMessage(), e);
            }
        }

        static Triples parse(Iterator<String> lines) {
            String header =
                    lines.hasNext() ? lines.next().toLowerCase(Locale.ROOT).strip() : "";
            require(
                    header.contains("%matrixmarket"),
                    "it does not start with %%MatrixMarket. Unpack it if it is an archive, or save it as UTF-8.");
            require(
                    header.matches(".*\\scoordinate\\s+(real|double|integer)\\s+(general|symmetric)"),
                    "this program needs a real, symmetric matrix as coordinates with values, but the header is "
                            + header);
            var rows = IntStream.builder();
            var columns = IntStream.builder();
            var values = DoubleStream.builder();
            int size = 0;
            long missing = 0;
            for (int number = 2; lines.hasNext(); number++) {
                String line = lines.next().strip();
                if (line.isEmpty() || line.startsWith("%")) {
                    continue;
                }
                try {
                    String[] words = line.split("\\s+", -1);
                    require(words.length == 3, "It should have three numbers.");
                    int row = Integer.parseInt(words[0]);
                    int column = Integer.parseInt(words[1]);
                    if (size == 0) {
                        require(row == column && row > 0, "The matrix must be square.");
                        size = row;
                        missing = Long.parseLong(words[2]);
                        require(missing >= size, "A positive definite matrix has an entry in each row.");
                        continue;
                    }
                    // Fortran writes a double's exponent with a D.
                    double value = Double.parseDouble(words[2].replace('D', 'E').replace('d', 'e'));
                    require(--missing >= 0, "It is one entry more than the file announces.");
                    require(
                            Math.min(row, column) >= 1 && Math.max(row, column) <= size,
                            "Indices run from 1 to the size.");
                    require(Double.isFinite(value), "Its value is not finite.");
                    rows.add(row - 1);
                    columns.add(column - 1);
                    values.add(value);
                    if (row != column && header.endsWith("symmetric")) {
                        rows.add(column - 1);
                        columns.add(row - 1);
                        values.add(value);
                    }
                } catch (IllegalArgumentException e) {
                    String reason = e instanceof NumberFormatException ? "It has a bad number." : e.getMessage();
                    throw new IllegalArgumentException("line " + number + " is \"" + line + "\". " + reason, e);
                }
            }
            require(size > 0 && missing == 0, "it ends before its last entry. Copy it again.");
            return new Triples(
                    size,
                    rows.build().toArray(),
                    columns.build().toArray(),
                    values.build().toArray());
        }

        double[] diagonal() {
            double[] diagonal = new double[size];
            IntStream.range(0, values.length)
                    .filter(i -> rows[i] == columns[i])
                    .forEach(i -> diagonal[rows[i]] += values[i]);
            for (int row = 0; row < size; row++) {
                if (diagonal[row] <= 0) {
                    throw new IllegalArgumentException("The matrix is not positive definite: row " + (row + 1) + " has "
                            + diagonal[row] + " on the diagonal.");
                }
            }
            return diagonal;
        }
    }

    /** An SVG picture, with a logarithmic axis from 10^4 down to 10^-12. */
    static String plot(List<Double> residuals) {
        int steps = residuals.size() - 1;
        var svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" width="720" height="470" font-family="sans-serif" font-size="14">
                <rect width="720" height="470" fill="white"/>
                <text x="70" y="22">Residual, relative to the right-hand side</text>
                <text x="70" y="456">step 0</text>
                """);
        svg.append("<text x=\"690\" y=\"456\" text-anchor=\"end\">step " + steps + "</text>\n");
        for (int exponent = 4; exponent >= -12; exponent -= 2) {
            int y = 135 - 25 * exponent;
            svg.append("<path d=\"M70 " + y + "H690\" stroke=\"#ddd\"/>\n");
            svg.append("<text x=\"62\" y=\"" + (y + 5) + "\" text-anchor=\"end\">1e" + exponent + "</text>\n");
        }
        svg.append("<polyline fill=\"none\" stroke=\"#1565c0\" stroke-width=\"2\" points=\"");
        for (int step = 0; step <= steps; step++) {
            double y = 135 - 25 * Math.clamp(Math.log10(residuals.get(step)), -12, 4);
            svg.append(String.format(Locale.ROOT, "%.2f,%.2f ", 70 + 620.0 * step / steps, y));
        }
        return svg + "\"/>\n</svg>\n";
    }
}
