package dev.sugarcube.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.DeviceFeature;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.harness.SharedDevices;
import dev.sugarcube.bench.peers.PyTorch;
import dev.sugarcube.bench.workloads.GpuSaxpy;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs every benchmark small, with cpu standing in for the GPU. Speeds are not judged here. */
class BenchmarksTest {
    private static final Setup.Sizes SMALL = new Setup.Sizes(14, 14, 14, 4, 110);
    private static final PyTorch PYTORCH = new PyTorch();

    @AfterAll
    static void stopPyTorch() {
        PYTORCH.close();
        SharedDevices.closeAll();
    }

    /** The rows of one class differ only in their driver, type or size, so in a plain run one stands for all. */
    static Stream<Named<Benchmark>> benchmarks() {
        boolean isThorough = Boolean.getBoolean("sugarcube.test.thorough");
        Set<Class<?>> classes = new HashSet<>();
        return Main.BENCHMARKS.stream()
                .filter(benchmark -> classes.add(benchmark.getClass()) || isThorough)
                .map(benchmark -> Named.of(benchmark.name(), benchmark));
    }

    @ParameterizedTest
    @MethodSource("benchmarks")
    void passesItsOwnCheckAndGivesAFigure(Benchmark benchmark) throws Exception {
        // Pinned memory is the one thing that cpu cannot stand in for.
        boolean pins = benchmark.name().contains("pinned");
        var standIn = Sugarcube.devices().stream()
                .filter(device -> pins
                        ? device.features().contains(DeviceFeature.PINNED_MEMORY)
                        : device.driver().equals("cpu"))
                .findFirst();
        assumeTrue(standIn.isPresent(), "no device has pinned memory");

        Row row = benchmark.run(new Setup(_ -> standIn, SMALL, PYTORCH));

        assertThat(row.ours()).matches("\\d+\\.\\d+ (GB/s|TFLOP/s|tokens/s|s|ms|us|KiB|MiB)|heap \\d+\\.\\d to .* MiB");
        if (row.verdict().equals("-")) {
            assertThat(row.target()).as("the target of a row with no verdict").isEqualTo("-");
        } else {
            assertThat(row.verdict()).isIn("met", "missed", "not measured", "RSS not measured");
        }
    }

    @Test
    void aGpuRowSaysWhenThereIsNoGpu() throws Exception {
        var setup = new Setup(_ -> Optional.empty(), Setup.Sizes.FULL, PYTORCH);

        assertThat(new GpuSaxpy(GpuDriver.WGPU).run(setup))
                .isEqualTo(new Row("saxpy, 2^28 floats, wgpu", "-", "-", "-", "-", "no GPU"));
    }

    @Test
    void aPrefixSelectsAGroup() {
        assertThat(Main.select(List.of("transfer-pinned-up", "launch-wgpu", "launch")))
                .extracting(Benchmark::name)
                .containsExactly(
                        "launch-cuda",
                        "launch-vulkan",
                        "launch-wgpu",
                        "transfer-pinned-up-cuda",
                        "transfer-pinned-up-vulkan");
        assertThat(Main.select(List.of())).isEqualTo(Main.BENCHMARKS);
    }

    @Test
    void oneUnknownNameSelectsNothing() {
        assertThat(Main.select(List.of("saxpy", "lunch"))).isEmpty();
    }
}
