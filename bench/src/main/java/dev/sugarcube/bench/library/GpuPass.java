package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.harness.SharedDevices;
import java.util.Locale;
import java.util.Map;

/** A ready kernel whose speed is that of passing over an array of 32-bit elements. */
abstract class GpuPass extends LibraryBenchmark {
    private static final double ROUGH_BYTES_PER_SECOND = 2e12;

    private final String name;
    private final int passes;

    /** Takes its name here and in {@code torch_peer.py}, and how often the least work moves each element. */
    GpuPass(String name, int passes, GpuDriver driver, Map<String, Double> targets) {
        super(driver, targets);
        this.name = name;
        this.passes = passes;
    }

    /** Makes the data, on the device that {@link SharedDevices} gives. */
    abstract Trial prepare(Device device, int length);

    /** The check comes after a launch. */
    record Trial(Runnable launch, Runnable check, Runnable close) {}

    int logLength(Setup.Sizes sizes) {
        return sizes.gpuLogLength();
    }

    String elements(int logLength) {
        return String.format(Locale.ROOT, "2^%d floats", logLength);
    }

    @Override
    public final String name() {
        return name + "-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return name.replace('-', ' ') + ", " + elements(logLength(sizes));
    }

    @Override
    final String operation(Setup.Sizes sizes) {
        return name + ":" + (1 << logLength(sizes));
    }

    private long bytes(Setup.Sizes sizes) {
        return ((long) passes * Float.BYTES) << logLength(sizes);
    }

    @Override
    final double roughSeconds(Setup.Sizes sizes) {
        return bytes(sizes) / ROUGH_BYTES_PER_SECOND;
    }

    @Override
    String figure(Setup.Sizes sizes, double seconds) {
        return Row.bandwidth(bytes(sizes), seconds);
    }

    @Override
    final double secondsPerLaunch(Device device, Setup.Sizes sizes) {
        Trial trial = prepare(device, 1 << logLength(sizes));
        try {
            trial.launch().run();
            trial.check().run();
            return time(device, trial.launch());
        } finally {
            trial.close().run();
        }
    }
}
