package dev.sugarcube.bench.runtime;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.bench.harness.ChildJvm;
import dev.sugarcube.bench.harness.Footprint;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** Whether the host's memory stays flat while a program launches and never waits. */
public final class HostMemory extends GpuBenchmark {
    private static final long HEAP_TOLERANCE = 1 << 20;

    /** Room for the JIT and malloc to settle, yet under two bytes for each of nine million launches. */
    private static final long RESIDENT_TOLERANCE = 16 << 20;

    /**
     * A fixed heap that is resident from the start, so that the resident set grows by native memory only, and a
     * collector that leaves no dead objects behind to be counted.
     */
    private static final List<String> FLAGS = List.of(
            "-Xms64m",
            "-Xmx64m",
            "-XX:+AlwaysPreTouch",
            "-XX:+UseSerialGC",
            "-XX:MarkSweepDeadRatio=0",
            "--enable-native-access=ALL-UNNAMED");

    public HostMemory(GpuDriver driver) {
        super(driver);
    }

    @Override
    public String name() {
        return "memory-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        int launches = sizes.unsyncedLaunches();
        return String.format(Locale.ROOT, "memory, launch %,d to %,d, no sync", launches / 10, launches);
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        String launches = Integer.toString(setup.sizes().unsyncedLaunches());
        List<String> lines = ChildJvm.run(ChildJvm.command(FLAGS, UnsyncedLaunches.class, gpu.id(), launches), 2)
                .lines();
        return Row.ofGrowth(
                work, Footprint.parse(lines.get(0)), Footprint.parse(lines.get(1)), HEAP_TOLERANCE, RESIDENT_TOLERANCE);
    }
}
