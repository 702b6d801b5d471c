package dev.sugarcube.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Sugarcube;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs every benchmark small, with cpu standing in for the GPU. Speeds are not judged here. */
class BenchmarksTest {
    static Stream<Named<Benchmark>> benchmarks() {
        return Main.BENCHMARKS.stream().map(benchmark -> Named.of(benchmark.name(), benchmark));
    }

    @ParameterizedTest
    @MethodSource("benchmarks")
    void passesItsOwnCheckAndGivesAFigure(Benchmark benchmark) throws Exception {
        var cpu = Sugarcube.devices().stream()
                .filter(device -> device.driver().equals("cpu"))
                .findFirst();

        Row row = benchmark.run(new Setup(cpu, 14, 14));

        assertThat(row.ours()).matches("\\d+\\.\\d+ (GB/s|s)");
        assertThat(row.verdict()).isIn("met", "missed", "not measured");
    }

    @Test
    void aGpuRowSaysWhenThereIsNoGpu() throws Exception {
        Row row = new GpuSaxpy().run(new Setup(Optional.empty(), 28, 24));

        assertThat(row).isEqualTo(new Row("saxpy, 2^28 floats", "-", "-", "-", "-", "no GPU"));
    }
}
