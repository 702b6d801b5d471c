package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.IntArray;
import dev.sugarcube.MemoryUsage;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** How much stays reserved after a cleanup that follows random allocations of growing size, and random frees. */
public final class GpuFragmentation extends GpuBenchmark {
    private static final int ALLOCATIONS_PER_CHAIN_LAUNCH = 100;

    private record Live(IntArray array, int seed) {}

    public GpuFragmentation(GpuDriver driver) {
        super(driver);
    }

    @Override
    public String name() {
        return "cleanup-" + driver.id();
    }

    private static int allocations(Setup.Sizes sizes) {
        return sizes.chainLaunches() * ALLOCATIONS_PER_CHAIN_LAUNCH;
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return String.format(Locale.ROOT, "cleanup after %,d allocations", allocations(sizes));
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) {
        int allocations = allocations(setup.sizes());
        long leastLive = 1L << setup.sizes().gpuLogLength();
        SplittableRandom random = new SplittableRandom(1);
        List<Live> live = new ArrayList<>();
        long elements = 0;
        try (Device device = Sugarcube.open(gpu.id())) {
            for (int i = 1; i <= allocations; i++) {
                // Every order of magnitude is as likely, up to a bound that grows to a 32nd of what is live.
                int length = (int) Math.pow(1 + leastLive / 32.0 * i / allocations, random.nextDouble());
                live.add(fill(device, length, random.nextInt()));
                elements += length;
                while (elements > leastLive + leastLive / 16) {
                    Collections.swap(live, random.nextInt(live.size()), live.size() - 1);
                    try (IntArray array = live.removeLast().array()) {
                        elements -= array.length();
                    }
                }
            }
            device.cleanup();
            MemoryUsage usage = device.memory();
            live.forEach(GpuFragmentation::check);
            return Row.ofOverhead(work, usage.reservedBytes(), usage.usedBytes(), 1.25);
        }
    }

    private static int valueAt(int index, int seed) {
        return (index + seed) * 0x9E3779B9;
    }

    private static Live fill(Device device, int length, int seed) {
        IntArray array = device.uninitializedInts(length);
        device.forEach(length, i -> array.set(i, valueAt(i, seed)));
        return new Live(array, seed);
    }

    private static void check(Live live) {
        int[] actual = live.array().toArray();
        if (IntStream.range(0, actual.length).anyMatch(i -> actual[i] != valueAt(i, live.seed()))) {
            throw new IllegalStateException(live.array() + " has changed");
        }
    }
}
