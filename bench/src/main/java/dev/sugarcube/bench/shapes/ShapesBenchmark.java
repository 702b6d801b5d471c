package dev.sugarcube.bench.shapes;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.harness.SharedDevices;
import dev.sugarcube.bench.harness.Table;
import dev.sugarcube.bench.peers.Timing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A suite of shapes on one driver. It prints a table of them, and its own row has their geometric mean and the worst. */
public final class ShapesBenchmark extends GpuBenchmark {
    /**
     * @param title says what the shapes are
     * @param small those for a run that only checks results
     */
    record Suite(String name, Supplier<String> title, Supplier<List<Shape>> full, List<Shape> small) {}

    public static final List<Benchmark> ALL = Stream.of(
                    Stream.of(ofAllKinds(GpuDriver.CUDA, 1.1, 0.7), ofAllKinds(GpuDriver.VULKAN, 0.9, 0.5)),
                    ImageShapes.benchmarks(),
                    SelectionShape.benchmarks())
            .flatMap(rows -> rows)
            .toList();

    /** The environment variable that repeats a run's shapes. */
    private static final String SEED_VARIABLE = "SHAPES_SEED";

    private static final long FRESH_SEED = ThreadLocalRandom.current().nextInt(1_000_000);

    /** The peer works out its own numbers of launches. */
    private static final Timing OF_PEER = new Timing(0, 0, GraphTiming.ROUNDS);

    private record Result(Shape shape, double seconds, OptionalDouble peerSeconds) {
        double speed() {
            return peerSeconds.orElseThrow() / seconds;
        }
    }

    private final Suite suite;
    private final double meanTarget;
    private final double worstTarget;

    /** A target of zero is none. */
    ShapesBenchmark(Suite suite, GpuDriver driver, double meanTarget, double worstTarget) {
        super(driver);
        this.suite = suite;
        this.meanTarget = meanTarget;
        this.worstTarget = worstTarget;
    }

    private static Benchmark ofAllKinds(GpuDriver driver, double meanTarget, double worstTarget) {
        Suite suite = new Suite(
                "shapes",
                () -> "the shapes with " + SEED_VARIABLE + "=" + seed(),
                () -> Stream.concat(Shapes.fixed().stream(), Shapes.drawn(seed()).stream())
                        .filter(shape -> driver == GpuDriver.CUDA || !shape.usesTensorCores())
                        .toList(),
                Shapes.small());
        return new ShapesBenchmark(suite, driver, meanTarget, worstTarget);
    }

    @Override
    public String name() {
        return suite.name() + "-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return (suite.full().get().size() > 1 ? "geometric mean of " : "")
                + suite.title().get();
    }

    private static long seed() {
        String given = System.getenv(SEED_VARIABLE);
        if (given != null && !given.matches("\\d{1,18}")) {
            throw new IllegalArgumentException(
                    SEED_VARIABLE + " is \"" + given + "\".\nFix: give it the number that a run printed, or unset it.");
        }
        return given == null ? FRESH_SEED : Long.parseLong(given);
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        List<Shape> shapes = setup.sizes().areFull() ? suite.full().get() : suite.small();
        Device device = SharedDevices.get(gpu);
        var compiling =
                CompletableFuture.runAsync(() -> shapes.parallelStream().forEach(shape -> compile(device, shape)));
        try {
            // PyTorch loads meanwhile. This figure is not used.
            setup.pyTorch().onceFor("shape:" + Shapes.small().getFirst().operation(), 0, new Timing(0, 0, 1));
        } finally {
            compiling.join();
        }
        GraphTiming timing = new GraphTiming(device);
        List<Result> results = new ArrayList<>();
        List<String> failures = new ArrayList<>();
        for (Shape shape : shapes) {
            try (Trial trial = Trial.of(shape, device)) {
                trial.call();
                trial.check();
                double seconds = timing.secondsPerCall(trial);
                results.add(
                        new Result(shape, seconds, setup.pyTorch().onceFor("shape:" + shape.operation(), 0, OF_PEER)));
                progress(setup, String.join("; ", row(results.getLast()).cells()));
            } catch (IOException | RuntimeException e) {
                failures.add(shape + ": " + e);
            }
        }
        if (setup.sizes().areFull()) {
            System.out.println("On " + gpu.id() + ", " + suite.title().get() + "\n\n"
                    + Table.of(results.stream().map(this::row).toList()));
        }
        if (!failures.isEmpty()) {
            throw new IllegalStateException(String.join("\n", failures));
        }
        return summary(work, results);
    }

    private static void progress(Setup setup, String line) {
        if (setup.sizes().areFull()) {
            System.err.println(line);
        }
    }

    private static void compile(Device device, Shape shape) {
        try (Trial trial = Trial.of(shape, device.dryRun())) {
            trial.call();
            trial.link();
        }
    }

    private Row row(Result result) {
        return row(result.shape().toString(), result.seconds(), result.peerSeconds(), worstTarget);
    }

    private static Row row(String work, double seconds, OptionalDouble peerSeconds, double target) {
        Row row = Row.ofSpeed(work, Row::microseconds, seconds, "PyTorch", peerSeconds, target);
        return target > 0 ? row : row.withoutTarget();
    }

    private Row summary(String work, List<Result> results) {
        double ours = geometricMean(results.stream().map(Result::seconds));
        if (results.getFirst().peerSeconds().isEmpty()) {
            return row(work, ours, OptionalDouble.empty(), meanTarget);
        }
        double peers = geometricMean(
                results.stream().map(result -> result.peerSeconds().orElseThrow()));
        Result worst =
                results.stream().min(Comparator.comparingDouble(Result::speed)).orElseThrow();
        Row mean = row(work, ours, OptionalDouble.of(peers), meanTarget);
        return new Row(
                work,
                mean.ours(),
                mean.peer(),
                String.format(Locale.ROOT, "%s; worst %.2fx, %s", mean.ratio(), worst.speed(), worst.shape()),
                mean.target() + (worstTarget > 0 ? "; " + row(worst).target() : ""),
                worst.speed() >= worstTarget ? mean.verdict() : row(worst).verdict());
    }

    private static double geometricMean(Stream<Double> values) {
        return Math.exp(values.mapToDouble(Math::log).average().orElseThrow());
    }
}
