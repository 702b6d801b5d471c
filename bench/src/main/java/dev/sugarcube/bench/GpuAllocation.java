package dev.sugarcube.bench;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The time to allocate and close an array of random size, in a pool that many live arrays have left full of gaps. */
final class GpuAllocation extends GpuBenchmark {
    /** How many arrays are live, and what the time is compared with. */
    enum Case {
        PYTORCH_AMONG_FEW("allocate-few"),
        PYTORCH_AMONG_MANY("allocate-many"),
        MANY_AGAINST_FEW("allocate-flat");

        private final String benchmark;

        Case(String benchmark) {
            this.benchmark = benchmark;
        }
    }

    // torch_peer.py has the same two.
    private static final int MAX_LENGTH = 4096;
    private static final int STEPS = 1000;

    private static final int MANY_TIMES_FEW = 100;

    /** The JVM warms up until its young generation has been used once, since memory that is new to it is slow. */
    private static final Timing TIMING = new Timing(10, 600, 21);

    private static final Timing PEER_TIMING = new Timing(10, 10, 21);

    private final Case which;

    GpuAllocation(Case which) {
        super(GpuDriver.VULKAN);
        this.which = which;
    }

    @Override
    public String name() {
        return which.benchmark;
    }

    private int liveArrays(Setup.Sizes sizes) {
        return sizes.chainLaunches() * (which == Case.PYTORCH_AMONG_FEW ? 1 : MANY_TIMES_FEW);
    }

    @Override
    String work(Setup.Sizes sizes) {
        return String.format(Locale.ROOT, "allocate and close, %,d live", liveArrays(sizes));
    }

    @Override
    Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        int live = liveArrays(setup.sizes());
        double ours = secondsPerArray(gpu, live);
        if (which == Case.MANY_AGAINST_FEW) {
            int few = live / MANY_TIMES_FEW;
            return Row.ofLatency(work, ours, String.format(Locale.ROOT, "with %,d live", few), OptionalDouble.of(secondsPerArray(gpu, few)), 1.25);
        }
        return Row.ofLatency(work, ours, "torch.empty", setup.pyTorch().secondsPerStep("empty", live, STEPS, PEER_TIMING), 1.0);
    }

    private static double secondsPerArray(DeviceInfo gpu, int live) throws IOException {
        Path log = Files.createTempFile("sugarcube-pages", ".log");
        // The cpu device has no pool, and would log every array.
        Settings settings = Settings.of().with("log.memory.level", gpu.isGpu() ? "basic" : "off").with("log.memory.sink", "file:" + log);
        try (Device device = Sugarcube.open(gpu.id(), settings)) {
            SplittableRandom random = new SplittableRandom(1);
            List<FloatArray> arrays = random.ints(2L * live, 1, MAX_LENGTH + 1).mapToObj(device::uninitializedFloats).toList();
            IntStream.range(0, live).forEach(i -> arrays.get(2 * i).close());
            int[] lengths = random.ints(STEPS, 1, MAX_LENGTH + 1).toArray();
            Runnable steps = () -> {
                for (int length : lengths) {
                    device.uninitializedFloats(length).close();
                }
            };
            steps.run();
            long logged = Files.size(log);

            double seconds = TIMING.secondsPerLaunch(new Timing.Work(steps, () -> {}))[0] / STEPS;

            if (Files.size(log) != logged || device.memory().arrays() != live) {
                throw new IllegalStateException("the warm pool has called the driver or lost count: " + device.memory());
            }
            Reference.reachabilityFence(arrays);
            return seconds;
        } finally {
            Files.delete(log);
        }
    }
}
