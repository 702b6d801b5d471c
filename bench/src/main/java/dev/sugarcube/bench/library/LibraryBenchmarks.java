package dev.sugarcube.bench.library;

import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.Quantization;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The rows for the ready kernels. */
public final class LibraryBenchmarks {
    private static final Map<String, Double> FLOAT_TARGETS = Map.of("cuda", 0.95, "vulkan", 0.85, "wgpu", 0.6);
    private static final Map<String, Double> HALF_TARGETS = targets(1.0, 0.6);
    private static final Map<String, Double> ATTENTION_TARGETS = targets(1.05, 0.35);
    private static final Map<String, Double> BYTE_TARGETS = Map.of("cuda", 0.9);
    private static final Map<String, Double> REPORTED = Map.of();

    public static final List<Benchmark> ALL = Stream.of(
                    onEveryDriver(driver -> new GpuSums(false, driver, targets(1.0, 0.95))),
                    onEveryDriver(driver -> new GpuSums(true, driver, targets(1.1, 0.85))),
                    onEveryDriver(
                            driver -> new GpuRows(false, driver, Map.of("cuda", 1.15, "vulkan", 1.05, "wgpu", 1.1))),
                    onEveryDriver(driver -> new GpuRows(true, driver, targets(1.3, 1.2))),
                    onEveryDriver(driver -> new GpuTranspose(driver, targets(2.7, 2.5))),
                    onEveryDriver(driver -> new GpuHistogram(driver, targets(4, 4))),
                    onEveryDriver(driver -> new GpuSort(driver, Map.of("cuda", 1.25, "vulkan", 1.0, "wgpu", 0.6))),
                    onEveryDriver(driver -> new GpuSparse(GpuSparse.Pattern.STENCIL, driver, targets(1.0, 0.9))),
                    onEveryDriver(driver -> new GpuSparse(GpuSparse.Pattern.POWER_LAW, driver, targets(1.0, 0.9))),
                    Stream.<Benchmark>of(
                            new GpuFftPowers(GpuDriver.CUDA, 0.95), new GpuFftPowers(GpuDriver.VULKAN, 0.85)),
                    fft(GpuFft.Kind.LINES, 1000, targets(0.8, 0.7)),
                    fft(GpuFft.Kind.LINES, 4800, targets(0.8, 0.7)),
                    fft(GpuFft.Kind.LINES, 10_007, targets(0.8, 0.7)),
                    fft(GpuFft.Kind.SPECTROGRAM, 1024, targets(1.5, 1.3)),
                    cube(Format.F32, 4096, FLOAT_TARGETS),
                    cube(Format.F32, 8192, FLOAT_TARGETS),
                    cube(Format.F16, 4096, HALF_TARGETS),
                    cube(Format.F16, 8192, HALF_TARGETS),
                    cube(Format.BF16, 4096, HALF_TARGETS),
                    cube(Format.BF16, 8192, HALF_TARGETS),
                    cube(Format.TF32, 4096, Map.of("cuda", 0.95)),
                    cube(Format.F64, 4096, Map.of("cuda", 0.85)),
                    cube(Format.I8, 4096, BYTE_TARGETS),
                    cube(Format.E4M3, 4096, BYTE_TARGETS),
                    cube(Format.E4M3_FAST, 4096, BYTE_TARGETS),
                    cube(Format.F32, 1024, REPORTED),
                    cube(Format.F16, 1024, REPORTED),
                    product(Format.F32, 4097, 1000, 3001, REPORTED),
                    product(Format.F16, 4097, 1000, 3001, REPORTED),
                    product(Format.F16, 16384, 8192, 1, REPORTED),
                    product(Format.F16, 1, 8192, 16384, REPORTED),
                    quantized(true),
                    quantized(false),
                    Stream.of(
                                    new GpuProduct(Format.F16, 4096, 4096, 4096, GpuDriver.CUDA, REPORTED),
                                    new GpuProduct(Format.TF32, 4096, 4096, 4096, GpuDriver.CUDA, REPORTED),
                                    new GpuAttention(GpuAttention.Kind.FULL, GpuDriver.CUDA, REPORTED),
                                    new GpuAttention(GpuAttention.Kind.CAUSAL, GpuDriver.CUDA, REPORTED))
                            .<Benchmark>map(WithSubgroupUnits::new),
                    attention(GpuAttention.Kind.FULL, ATTENTION_TARGETS),
                    attention(GpuAttention.Kind.CAUSAL, ATTENTION_TARGETS),
                    attention(GpuAttention.Kind.WINDOW, Map.of("cuda", 1.0)),
                    attention(GpuAttention.Kind.BIAS, Map.of("cuda", 1.0)),
                    onEveryDriver(driver -> new GpuAttentionGradients(driver, Map.of("cuda", 0.7))),
                    attention(GpuAttention.Kind.DECODE, Map.of("cuda", 1.0, "vulkan", 0.9, "wgpu", 0.8)))
            .flatMap(rows -> rows)
            .toList();

    private LibraryBenchmarks() {}

    private static Map<String, Double> targets(double cuda, double vulkan) {
        return Map.of(GpuDriver.CUDA.id(), cuda, GpuDriver.VULKAN.id(), vulkan);
    }

    private static Stream<Benchmark> onEveryDriver(Function<GpuDriver, Benchmark> benchmark) {
        return Stream.of(GpuDriver.values()).map(benchmark);
    }

    private static Stream<Benchmark> quantized(boolean isOneRow) {
        return Stream.of(Quantization.values())
                .flatMap(type -> onEveryDriver(driver -> new GpuQuantized(type, isOneRow, driver)));
    }

    private static Stream<Benchmark> fft(GpuFft.Kind kind, int length, Map<String, Double> targets) {
        return onEveryDriver(driver -> new GpuFft(kind, length, driver, targets));
    }

    private static Stream<Benchmark> cube(Format format, int side, Map<String, Double> targets) {
        return product(format, side, side, side, targets);
    }

    private static Stream<Benchmark> product(
            Format format, int rows, int depth, int columns, Map<String, Double> targets) {
        return onEveryDriver(driver -> new GpuProduct(format, rows, depth, columns, driver, targets));
    }

    private static Stream<Benchmark> attention(GpuAttention.Kind kind, Map<String, Double> targets) {
        return onEveryDriver(driver -> new GpuAttention(kind, driver, targets));
    }
}
