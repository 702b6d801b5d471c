package dev.sugarcube.bench.runtime;

import dev.sugarcube.Comptime;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Unroll;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.kernels.Reduce;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The code that a driver is given for many calls of a double's sine, beside that for one call in a {@code forEach}. */
public final class GpuCodeSize extends GpuBenchmark {
    private static final double LIMIT = 2;
    private static final int CALLS = 16;

    public enum Case {
        CALLS,
        FOLD
    }

    private final Case kind;

    public GpuCodeSize(Case kind, GpuDriver driver) {
        super(driver);
        this.kind = kind;
    }

    @Override
    public String name() {
        return "code-" + kind.name().toLowerCase(Locale.ROOT) + "-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return kind == Case.CALLS ? "code for 16 sines" : "code that a sine adds to a fold";
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException {
        int count = setup.sizes().areFull() ? 1 << 24 : 1 << 10;
        long one = bytes(gpu, count, (device, x) -> sines(device, x, 1));
        long many = kind == Case.CALLS
                ? bytes(gpu, count, (device, x) -> sines(device, x, CALLS))
                : bytes(gpu, count, (device, x) -> sum(device, x, true))
                        - bytes(gpu, count, (device, x) -> sum(device, x, false));
        return Row.ofCode(work, Math.max(0, many), "one call", one, LIMIT);
    }

    private static void sines(Device device, DoubleArray x, int calls) {
        device.forEach(x.length(), i -> x.set(i, sines(x.get(i), calls)));
        requireClose(sines(1, calls), x.toArray()[0]);
    }

    private static double sines(double x, @Comptime int calls) {
        for (@Unroll int k = 0; k < calls; k++) {
            x = Math.sin(x);
        }
        return x;
    }

    private static void sum(Device device, DoubleArray x, boolean ofSines) {
        try (DoubleArray out = device.doubles(1)) {
            if (ofSines) {
                Reduce.fold(device, x.length(), out, 0.0, i -> Math.sin(x.get(i)), Double::sum);
            } else {
                Reduce.fold(device, x.length(), out, 0.0, x::get, Double::sum);
            }
            requireClose(x.length() * (ofSines ? Math.sin(1) : 1), out.toArray()[0]);
        }
    }

    private static void requireClose(double expected, double actual) {
        if (!(Math.abs(actual - expected) <= 1e-9 * expected)) {
            throw new IllegalStateException("The result is " + actual + ", not " + expected);
        }
    }

    /** The size of all the code that a new device loads for some work on an array of ones. */
    private static long bytes(DeviceInfo gpu, int count, BiConsumer<Device, DoubleArray> work) throws IOException {
        Path folder = Files.createTempDirectory("sugarcube-code");
        Settings settings = Settings.of()
                .with("autotune", false)
                .with("dump", folder.toString())
                .with("dumpFiles", "loaded");
        double[] ones = new double[count];
        Arrays.fill(ones, 1);
        long bytes = 0;
        try (Device device = Sugarcube.open(gpu.id(), settings);
                DoubleArray x = device.doubles(ones)) {
            work.accept(device, x);
        } finally {
            try (Stream<Path> files = Files.list(folder)) {
                for (Path file : files.toList()) {
                    bytes += Files.size(file);
                    Files.delete(file);
                }
            }
            Files.delete(folder);
        }
        return bytes;
    }
}
