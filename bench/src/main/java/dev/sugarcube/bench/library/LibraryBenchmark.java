package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.harness.SharedDevices;
import dev.sugarcube.bench.peers.Timing;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;

/** A ready kernel, against PyTorch. Each subclass checks its first result against doubles. */
abstract class LibraryBenchmark extends GpuBenchmark {
    /** A round of this length hides the host's start and the wait at its end. */
    private static final double ROUND_SECONDS = 0.02;

    /** The host's part of a brief call is only hidden once the JVM has compiled it. */
    private static final double WARM_UP_SECONDS = 0.3;

    private static final int MAX_LAUNCHES = 400;
    private static final int ROUNDS = 7;

    /** The speed that each driver should reach, as a share of PyTorch's. Others are only reported. */
    private final Map<String, Double> targets;

    LibraryBenchmark(GpuDriver driver, Map<String, Double> targets) {
        super(driver);
        this.targets = targets;
    }

    /** The operation of {@code torch_peer.py}, with its parameters. */
    abstract String operation(Setup.Sizes sizes);

    /** About how long the peer takes on an H100, which decides its number of launches. */
    abstract double roughSeconds(Setup.Sizes sizes);

    /** Launches once and checks the result, and then gives what {@link #time} does. */
    abstract double secondsPerLaunch(Device device, Setup.Sizes sizes);

    /** A burst of launches shows how many make a round, unless one alone does. */
    static double time(Device device, Runnable launch) {
        Timing.Work work = new Timing.Work(launch, device::sync);
        double single = new Timing(1, 1, 1).secondsPerLaunch(work)[0];
        if (!device.info().isGpu()) {
            return single;
        }
        double rough =
                single < ROUND_SECONDS ? new Timing(launchesFor(single), 2, 1).secondsPerLaunch(work)[0] : single;
        return timingFor(rough).secondsPerLaunch(work)[0];
    }

    private static int launchesFor(double secondsPerLaunch) {
        return Math.clamp(Math.round(ROUND_SECONDS / secondsPerLaunch), 1, MAX_LAUNCHES);
    }

    private static Timing timingFor(double secondsPerLaunch) {
        int warmUpRounds = (int) (WARM_UP_SECONDS / Math.max(secondsPerLaunch, ROUND_SECONDS));
        return new Timing(launchesFor(secondsPerLaunch), warmUpRounds, ROUNDS);
    }

    abstract String figure(Setup.Sizes sizes, double seconds);

    /** A side of a matrix, which shrinks with the other benchmarks' arrays. */
    static int scaled(int side, Setup.Sizes sizes) {
        return Math.max(side >> ((Setup.Sizes.FULL.gpuLogLength() - sizes.gpuLogLength()) / 2), 1);
    }

    static String teraflops(double operations, double seconds) {
        return String.format(Locale.ROOT, "%.1f TFLOP/s", operations / seconds / 1e12);
    }

    final OptionalDouble peerSeconds(Setup setup) throws IOException, InterruptedException {
        return setup.pyTorch().onceFor(operation(setup.sizes()), 0, timingFor(roughSeconds(setup.sizes())));
    }

    @Override
    public final Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        Setup.Sizes sizes = setup.sizes();
        double ours = secondsPerLaunch(SharedDevices.get(gpu), sizes);
        OptionalDouble peer = peerSeconds(setup);
        Double target = targets.get(driver.id());
        Row row = Row.ofSpeed(
                work, seconds -> figure(sizes, seconds), ours, "PyTorch", peer, target == null ? 0 : target);
        return target == null ? row.withoutTarget() : row;
    }
}
