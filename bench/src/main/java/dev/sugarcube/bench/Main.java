package dev.sugarcube.bench;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.cpu.CpuCode;
import dev.sugarcube.bench.cpu.CpuFft;
import dev.sugarcube.bench.cpu.CpuKernels;
import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.Chart;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.harness.SharedDevices;
import dev.sugarcube.bench.harness.Table;
import dev.sugarcube.bench.library.LibraryBenchmarks;
import dev.sugarcube.bench.library.PipelineBenchmarks;
import dev.sugarcube.bench.peers.PyTorch;
import dev.sugarcube.bench.runtime.CompileTime;
import dev.sugarcube.bench.runtime.FirstResultGrowth;
import dev.sugarcube.bench.runtime.FirstResultGrowth.Step;
import dev.sugarcube.bench.runtime.GpuAllocation;
import dev.sugarcube.bench.runtime.GpuCodeSize;
import dev.sugarcube.bench.runtime.GpuDecode;
import dev.sugarcube.bench.runtime.GpuFirstCall;
import dev.sugarcube.bench.runtime.GpuFragmentation;
import dev.sugarcube.bench.runtime.GpuHostCost;
import dev.sugarcube.bench.runtime.GpuIndependentReplay;
import dev.sugarcube.bench.runtime.GpuKeep;
import dev.sugarcube.bench.runtime.GpuLaunch;
import dev.sugarcube.bench.runtime.GpuPlainArrays;
import dev.sugarcube.bench.runtime.GpuProfile;
import dev.sugarcube.bench.runtime.GpuReplay;
import dev.sugarcube.bench.runtime.GpuTransfer;
import dev.sugarcube.bench.runtime.GpuTransfer.Direction;
import dev.sugarcube.bench.runtime.GpuTransfer.Host;
import dev.sugarcube.bench.runtime.HostMemory;
import dev.sugarcube.bench.runtime.PackedParticles;
import dev.sugarcube.bench.runtime.StartUp;
import dev.sugarcube.bench.shapes.ShapesBenchmark;
import dev.sugarcube.bench.sharing.SharingBenchmarks;
import dev.sugarcube.bench.workloads.BlackScholes;
import dev.sugarcube.bench.workloads.CpuSaxpyOnDeviceArrays;
import dev.sugarcube.bench.workloads.CpuSaxpyOnPlainArrays;
import dev.sugarcube.bench.workloads.GpuFused;
import dev.sugarcube.bench.workloads.GpuGelu;
import dev.sugarcube.bench.workloads.GpuParticles;
import dev.sugarcube.bench.workloads.GpuRecords;
import dev.sugarcube.bench.workloads.GpuSaxpy;
import dev.sugarcube.bench.workloads.GpuWorkload;
import dev.sugarcube.bench.workloads.Mandelbrot;
import dev.sugarcube.bench.workloads.MathErrors;
import dev.sugarcube.bench.workloads.NBody;
import dev.sugarcube.bench.workloads.OrdinaryCode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs the benchmarks whose names start with an argument, or all, and prints one table. A missed target is no error. */
public final class Main {
    private static final List<Benchmark> OF_CORE = List.of(
            // First, because PyTorch's process would keep the GPU awake for it.
            new StartUp(),
            new GpuSaxpy(GpuDriver.CUDA),
            new GpuSaxpy(GpuDriver.VULKAN),
            new GpuSaxpy(GpuDriver.WGPU),
            new GpuGelu(GpuDriver.CUDA),
            new GpuGelu(GpuDriver.VULKAN),
            new GpuFused(),
            new GpuWorkload(NBody.SCALARS, GpuDriver.CUDA),
            new GpuWorkload(NBody.SCALARS, GpuDriver.VULKAN),
            new GpuWorkload(NBody.SCALARS, GpuDriver.WGPU),
            new GpuWorkload(new Mandelbrot(), GpuDriver.CUDA),
            new GpuWorkload(new Mandelbrot(), GpuDriver.VULKAN),
            new GpuWorkload(new Mandelbrot(), GpuDriver.WGPU),
            new GpuWorkload(new BlackScholes(), GpuDriver.CUDA),
            new GpuWorkload(new BlackScholes(), GpuDriver.VULKAN),
            new GpuWorkload(new BlackScholes(), GpuDriver.WGPU),
            new GpuRecords(GpuDriver.CUDA),
            new GpuRecords(GpuDriver.VULKAN),
            new GpuRecords(GpuDriver.WGPU),
            new GpuParticles(GpuDriver.CUDA),
            new GpuParticles(GpuDriver.VULKAN),
            new OrdinaryCode(Optional.of(GpuDriver.CUDA)),
            new OrdinaryCode(Optional.of(GpuDriver.VULKAN)),
            new OrdinaryCode(Optional.of(GpuDriver.WGPU)),
            new OrdinaryCode(Optional.empty()),
            new GpuLaunch(GpuDriver.CUDA),
            new GpuLaunch(GpuDriver.VULKAN),
            new GpuLaunch(GpuDriver.WGPU),
            new GpuReplay(GpuDriver.CUDA),
            new GpuReplay(GpuDriver.VULKAN),
            new GpuReplay(GpuDriver.WGPU),
            new GpuIndependentReplay(GpuDriver.CUDA),
            new GpuIndependentReplay(GpuDriver.VULKAN),
            new GpuDecode(GpuDecode.Case.LAUNCH_EAGER, GpuDriver.CUDA),
            new GpuDecode(GpuDecode.Case.REPLAY_EAGER, GpuDriver.CUDA),
            new GpuDecode(GpuDecode.Case.REPLAY_GRAPH, GpuDriver.CUDA),
            new GpuDecode(GpuDecode.Case.REPLAY_GRAPH, GpuDriver.VULKAN),
            new GpuAllocation(GpuAllocation.Case.PYTORCH_AMONG_FEW),
            new GpuAllocation(GpuAllocation.Case.PYTORCH_AMONG_MANY),
            new GpuAllocation(GpuAllocation.Case.MANY_AGAINST_FEW),
            new GpuFragmentation(GpuDriver.VULKAN),
            new GpuFragmentation(GpuDriver.WGPU),
            new GpuProfile(GpuDriver.CUDA),
            new GpuProfile(GpuDriver.VULKAN),
            new GpuProfile(GpuDriver.WGPU),
            new GpuTransfer(Host.ARRAY, Direction.UP, GpuDriver.CUDA),
            new GpuTransfer(Host.ARRAY, Direction.UP, GpuDriver.VULKAN),
            new GpuTransfer(Host.ARRAY, Direction.DOWN, GpuDriver.CUDA),
            new GpuTransfer(Host.ARRAY, Direction.DOWN, GpuDriver.VULKAN),
            new GpuTransfer(Host.PINNED, Direction.UP, GpuDriver.CUDA),
            new GpuTransfer(Host.PINNED, Direction.UP, GpuDriver.VULKAN),
            new GpuTransfer(Host.PINNED, Direction.DOWN, GpuDriver.CUDA),
            new GpuTransfer(Host.PINNED, Direction.DOWN, GpuDriver.VULKAN),
            new GpuPlainArrays(GpuDriver.CUDA),
            new GpuPlainArrays(GpuDriver.VULKAN),
            new GpuKeep(),
            new PackedParticles(GpuDriver.CUDA),
            new PackedParticles(GpuDriver.VULKAN),
            new GpuHostCost(GpuHostCost.Case.SHAPES, GpuDriver.CUDA),
            new GpuHostCost(GpuHostCost.Case.PRODUCTS, GpuDriver.CUDA),
            new GpuHostCost(GpuHostCost.Case.POSITIONS, GpuDriver.CUDA),
            new GpuHostCost(GpuHostCost.Case.VERSIONS, GpuDriver.CUDA),
            new GpuHostCost(GpuHostCost.Case.SHAPES, GpuDriver.VULKAN),
            new GpuHostCost(GpuHostCost.Case.VERSIONS, GpuDriver.VULKAN),
            new GpuFirstCall(),
            new HostMemory(GpuDriver.CUDA),
            new HostMemory(GpuDriver.VULKAN),
            new HostMemory(GpuDriver.WGPU),
            new CompileTime(KernelCode.Language.PTX),
            new CompileTime(KernelCode.Language.SPIRV),
            new CompileTime(KernelCode.Language.WGSL),
            new CompileTime(KernelCode.Language.JVM),
            new GpuCodeSize(GpuCodeSize.Case.CALLS, GpuDriver.CUDA),
            new GpuCodeSize(GpuCodeSize.Case.CALLS, GpuDriver.VULKAN),
            new GpuCodeSize(GpuCodeSize.Case.CALLS, GpuDriver.WGPU),
            new GpuCodeSize(GpuCodeSize.Case.FOLD, GpuDriver.CUDA),
            new GpuCodeSize(GpuCodeSize.Case.FOLD, GpuDriver.VULKAN),
            new GpuCodeSize(GpuCodeSize.Case.FOLD, GpuDriver.WGPU),
            new FirstResultGrowth(Step.LOADS, Optional.of(GpuDriver.CUDA)),
            new FirstResultGrowth(Step.LOADS, Optional.of(GpuDriver.VULKAN)),
            new FirstResultGrowth(Step.LOADS, Optional.of(GpuDriver.WGPU)),
            new FirstResultGrowth(Step.LOADS, Optional.empty()),
            new FirstResultGrowth(Step.CALLS, Optional.of(GpuDriver.CUDA)),
            new FirstResultGrowth(Step.CALLS, Optional.of(GpuDriver.VULKAN)),
            new FirstResultGrowth(Step.CALLS, Optional.of(GpuDriver.WGPU)),
            new FirstResultGrowth(Step.CALLS, Optional.empty()),
            new CpuSaxpyOnPlainArrays(),
            new CpuSaxpyOnDeviceArrays(),
            new CpuCode(CpuCode.Work.GELU, false),
            new CpuCode(CpuCode.Work.GELU, true),
            new CpuCode(CpuCode.Work.GELU_TANH, false),
            new CpuCode(CpuCode.Work.GELU_MATH, false),
            new CpuCode(CpuCode.Work.PRODUCT, false),
            new CpuCode(CpuCode.Work.PRODUCT, true),
            new CpuCode(CpuCode.Work.TILES, false),
            new CpuFft(),
            new CpuKernels());

    static final List<Benchmark> BENCHMARKS = Stream.of(
                    OF_CORE, SharingBenchmarks.ALL, ShapesBenchmark.ALL, LibraryBenchmarks.ALL, PipelineBenchmarks.ALL)
            .flatMap(List::stream)
            .toList();

    private static final String FAILED = "FAILED";

    private Main() {}

    public static void main(String[] args) throws InterruptedException {
        if (List.of(args).equals(List.of(MathErrors.COMMAND))) {
            printMathErrors();
            return;
        }
        if (List.of(args).equals(List.of(Chart.COMMAND))) {
            printChart();
            return;
        }
        List<Benchmark> selected = select(List.of(args));
        if (selected.isEmpty()) {
            System.err.println(
                    "Usage: ./sugarcube bench math | chart | [names], where each name is one of these or the start of some: "
                            + String.join(
                                    " ",
                                    BENCHMARKS.stream().map(Benchmark::name).toList()));
            System.exit(2);
        }
        List<Row> rows = new ArrayList<>();
        try (var pyTorch = new PyTorch()) {
            Setup setup = Setup.ofThisMachine(pyTorch);
            System.out.println(setup.describe() + "\n");
            for (Benchmark benchmark : selected) {
                rows.add(run(benchmark, setup));
                // The whole table takes minutes.
                System.err.println(rows.size() + " of " + selected.size() + ": "
                        + String.join("; ", rows.getLast().cells()));
            }
        }
        System.out.print(Table.of(rows));
        SharedDevices.closeAll();
        System.exit(rows.stream().anyMatch(row -> row.verdict().equals(FAILED)) ? 1 : 0);
    }

    private static void printChart() {
        List<String> lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                .lines()
                .toList();
        Optional<String> chart = Chart.of(lines);
        if (chart.isEmpty()) {
            System.err.println("The input has no row with a speed beside PyTorch's.\n"
                    + "Fix: give ./sugarcube bench chart the output of ./sugarcube bench on standard input.");
            System.exit(2);
        }
        System.out.print(chart.get());
    }

    /** On the first device of each driver, a software GPU too. */
    private static void printMathErrors() {
        List<DeviceInfo> devices = Stream.of("cpu", GpuDriver.CUDA.id(), GpuDriver.VULKAN.id(), GpuDriver.WGPU.id())
                .flatMap(driver -> Sugarcube.devices().stream()
                        .filter(info -> info.driver().equals(driver))
                        .limit(1))
                .toList();
        System.out.println("Largest error in ulp over " + MathErrors.SAMPLES + " arguments, on " + devices + "; Java "
                + Runtime.version() + "\n");
        System.out.print(Table.ofCells(MathErrors.measure(devices, MathErrors.SAMPLES)));
    }

    /** In the table's order. Empty if any prefix selects nothing, so that a misspelt name is not passed over. */
    static List<Benchmark> select(List<String> prefixes) {
        List<Benchmark> selected = BENCHMARKS.stream()
                .filter(benchmark -> prefixes.isEmpty() || prefixes.stream().anyMatch(benchmark.name()::startsWith))
                .toList();
        boolean allKnown = prefixes.stream()
                .allMatch(prefix ->
                        selected.stream().anyMatch(benchmark -> benchmark.name().startsWith(prefix)));
        return allKnown ? selected : List.of();
    }

    private static Row run(Benchmark benchmark, Setup setup) throws InterruptedException {
        try {
            return benchmark.run(setup);
        } catch (IOException | RuntimeException e) {
            System.err.println(benchmark.name() + " failed: " + e);
            return Row.withoutResult(benchmark.name(), FAILED);
        }
    }
}
