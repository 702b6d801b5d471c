package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The time to allocate and close an array of random size, in a pool that many live arrays have left full of gaps. */
public final class GpuAllocation extends GpuBenchmark {
    /** How many arrays are live, and what the time is compared with. */
    public enum Case {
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

    private static final Timing TIMING = new Timing(10, 100, 21);
    private static final Timing PEER_TIMING = new Timing(10, 10, 21);

    private final Case which;

    public GpuAllocation(Case which) {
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
    public String work(Setup.Sizes sizes) {
        return String.format(Locale.ROOT, "allocate and close, %,d live", liveArrays(sizes));
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        int live = liveArrays(setup.sizes());
        Timing timing = setup.sizes().areFull() ? TIMING : new Timing(1, 0, 1);
        if (which == Case.MANY_AGAINST_FEW) {
            int few = live / MANY_TIMES_FEW;
            try (WarmPool large = new WarmPool(gpu, live);
                    WarmPool small = new WarmPool(gpu, few)) {
                double[] seconds = timing.secondsPerLaunch(large.work(), small.work());
                String peer = String.format(Locale.ROOT, "with %,d live", few);
                return Row.ofLatency(work, seconds[0] / STEPS, peer, OptionalDouble.of(seconds[1] / STEPS), 1.25);
            }
        }
        double ours;
        try (WarmPool pool = new WarmPool(gpu, live)) {
            ours = timing.secondsPerLaunch(pool.work())[0] / STEPS;
        }
        return Row.ofLatency(
                work, ours, "torch.empty", setup.pyTorch().secondsPerStep("empty", live, STEPS, PEER_TIMING), 1.0);
    }

    /** A device with live arrays. Closing it throws if it has reserved or freed a page since it was warm. */
    private static final class WarmPool implements AutoCloseable {
        private final Path log = Files.createTempFile("sugarcube-pages", ".log");
        private final Device device;
        private final List<FloatArray> arrays;
        private final int[] lengths;
        private final long logged;

        WarmPool(DeviceInfo gpu, int live) throws IOException {
            // The cpu device has no pool, and would log every array.
            device = Sugarcube.open(
                    gpu.id(),
                    Settings.of()
                            .with("log.memory.level", gpu.isGpu() ? "basic" : "off")
                            .with("log.memory.sink", "file:" + log));
            SplittableRandom random = new SplittableRandom(1);
            arrays = random.ints(2L * live, 1, MAX_LENGTH + 1)
                    .mapToObj(device::uninitializedFloats)
                    .toList();
            IntStream.range(0, live).forEach(i -> arrays.get(2 * i).close());
            lengths = random.ints(STEPS, 1, MAX_LENGTH + 1).toArray();
            allocateAndClose();
            // A pool that has lived long is in the old generation, where each link costs the collector's barrier.
            System.gc();
            logged = Files.size(log);
        }

        Timing.Work work() {
            return new Timing.Work(this::allocateAndClose, () -> {});
        }

        private void allocateAndClose() {
            for (int length : lengths) {
                device.uninitializedFloats(length).close();
            }
        }

        @Override
        public void close() throws IOException {
            try (device) {
                if (Files.size(log) != logged || device.memory().arrays() != arrays.size() / 2) {
                    throw new IllegalStateException(
                            "the warm pool has called the driver or lost count: " + device.memory());
                }
            } finally {
                Files.delete(log);
            }
        }
    }
}
