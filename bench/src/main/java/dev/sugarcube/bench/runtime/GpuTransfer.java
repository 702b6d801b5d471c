package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.PinnedMemory;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Locale;
import java.util.OptionalDouble;

/** One large copy between host and device, against PyTorch's from the same kind of host memory. */
public final class GpuTransfer extends GpuBenchmark {
    private static final Timing TIMING = new Timing(1, 5, 21);
    private static final Expected DATA = new Expected(RandomFloats.X::at, 0);

    public enum Host {
        ARRAY("Java array", "pageable", 1.0),
        PINNED("pinned", "pinned", 0.85);

        private final String label;
        private final String peer;
        private final double target;

        Host(String label, String peer, double target) {
            this.label = label;
            this.peer = peer;
            this.target = target;
        }
    }

    public enum Direction {
        UP,
        DOWN
    }

    private final Host host;
    private final Direction direction;

    public GpuTransfer(Host host, Direction direction, GpuDriver driver) {
        super(driver);
        this.host = host;
        this.direction = direction;
    }

    @Override
    public String name() {
        return "transfer-" + word(host) + "-" + word(direction) + "-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "%d MiB %s, %s".formatted(bytes(sizes) >> 20, word(direction), host.label);
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        if (host == Host.PINNED && !gpu.features().contains(DeviceFeature.PINNED_MEMORY)) {
            return Row.withoutResult(work, "no pinned memory");
        }
        int length = 1 << setup.sizes().transferLogLength();
        double ours;
        try (Device device = Sugarcube.open(gpu.id())) {
            ours = switch (host) {
                case ARRAY -> timeArray(device, length);
                case PINNED -> timePinned(device, length);
            };
        }
        OptionalDouble peer = setup.pyTorch().secondsPerLaunch(host.peer + "-" + word(direction), length, TIMING);
        double target = host == Host.PINNED && driver == GpuDriver.CUDA ? 0.95 : host.target;
        return Row.ofBandwidth(work, bytes(setup.sizes()), ours, "PyTorch " + host.peer, peer, target);
    }

    private double timeArray(Device device, int length) {
        float[] values = RandomFloats.X.toArray(length);
        float[] back = new float[length];
        try (FloatArray array = device.floats(length)) {
            double seconds = roundTrip(device, () -> array.copyFrom(values), () -> array.copyTo(back));
            DATA.check(back);
            return seconds;
        }
    }

    private double timePinned(Device device, int length) {
        try (FloatArray array = device.floats(length);
                PinnedMemory values = device.pinnedMemory((long) Float.BYTES * length);
                PinnedMemory back = device.pinnedMemory((long) Float.BYTES * length)) {
            values.segment().copyFrom(MemorySegment.ofArray(RandomFloats.X.toArray(length)));
            double seconds =
                    roundTrip(device, () -> array.copyFrom(values.segment()), () -> array.copyTo(back.segment()));
            DATA.check(back.segment().toArray(ValueLayout.JAVA_FLOAT));
            return seconds;
        }
    }

    /** Goes up and then down, timing the leg in this row's direction. */
    private double roundTrip(Device device, Runnable up, Runnable down) {
        if (direction == Direction.DOWN) {
            up.run();
            return TIMING.secondsPerLaunch(new Timing.Work(down, device::sync))[0];
        }
        double seconds = TIMING.secondsPerLaunch(new Timing.Work(up, device::sync))[0];
        down.run();
        return seconds;
    }

    private static long bytes(Setup.Sizes sizes) {
        return (long) Float.BYTES << sizes.transferLogLength();
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
