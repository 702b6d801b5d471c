package dev.sugarcube.testing;

import dev.sugarcube.Adapters;
import dev.sugarcube.Settings;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.AdapterKind;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Limits;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Describes one {@link FakeDevice}. Unless told otherwise, it has every feature and shares pages of 1 MiB. */
public final class FakeAdapter implements Adapter {
    private final Set<Feature> features = EnumSet.allOf(Feature.class);
    private String identity = "fake";
    private long memoryBytes = Long.MAX_VALUE;
    private long maxStorageBytes = 1 << 20;
    private int maxGroups = 65_535;
    private int maxBuffers = 9;
    private boolean typedStorage;
    private boolean exclusiveStaging;
    private boolean pinsHostMemory = true;
    private long seed;
    private boolean lags;
    private boolean prebuilds = true;
    private boolean hasClock = true;
    private boolean clockNeedsIdleDevice;
    private String name = "fake";
    private AdapterKind kind = AdapterKind.SOFTWARE;
    private int maxGroupSize = 256;
    private int subgroupSize = 32;
    private int sharedBytes = 16 << 10;
    private List<Long> heaps = List.of(Long.MAX_VALUE);
    private @Nullable Duration watchdog;
    private FakeBackend backend;

    /** Takes on a real GPU's limits and features, and Windows's watchdog. */
    public FakeAdapter posingAs(Pose pose) {
        name = pose.deviceName;
        identity = pose.deviceName;
        kind = pose.kind;
        heaps = pose.heapsMib.stream().map(mib -> (long) mib << 20).toList();
        memoryBytes = heaps.stream().mapToLong(Long::longValue).sum();
        maxStorageBytes = (long) pose.maxStorageMib << 20;
        maxGroupSize = pose.maxGroupSize;
        subgroupSize = pose.subgroupSize;
        sharedBytes = pose.sharedKib << 10;
        maxBuffers = 29;
        features.removeAll(pose.missing);
        return watchdog(Duration.ofSeconds(2));
    }

    /** Resets the device when a submission takes longer. The runtime assumes two seconds unless its settings differ. */
    public FakeAdapter watchdog(Duration limit) {
        watchdog = limit;
        return this;
    }

    public FakeAdapter identity(String identity) {
        this.identity = identity;
        return this;
    }

    public FakeAdapter memoryBytes(long bytes) {
        memoryBytes = bytes;
        return this;
    }

    public FakeAdapter maxStorageBytes(long bytes) {
        maxStorageBytes = bytes;
        return this;
    }

    /** Allows storage as large as a real device's, so that pages have their real sizes. */
    public FakeAdapter roomy() {
        return maxStorageBytes(1L << 32);
    }

    public FakeAdapter maxGroups(int groups) {
        maxGroups = groups;
        return this;
    }

    public FakeAdapter maxBuffers(int buffers) {
        maxBuffers = buffers;
        return this;
    }

    public FakeAdapter typedStorage(boolean typed) {
        typedStorage = typed;
        return this;
    }

    public FakeAdapter exclusiveStaging(boolean exclusive) {
        exclusiveStaging = exclusive;
        return this;
    }

    public FakeAdapter withoutPinnedMemory() {
        pinsHostMemory = false;
        return this;
    }

    public FakeAdapter prebuilds(boolean makesRecordings) {
        prebuilds = makesRecordings;
        return this;
    }

    public FakeAdapter withoutClock() {
        hasClock = false;
        return this;
    }

    public FakeAdapter clockNeedsIdleDevice(boolean needs) {
        clockNeedsIdleDevice = needs;
        return this;
    }

    public FakeAdapter without(Feature... missing) {
        List.of(missing).forEach(features::remove);
        return this;
    }

    /** Decides the order of commands that no barrier parts, and the delays. */
    public FakeAdapter seed(long seed) {
        this.seed = seed;
        return this;
    }

    /** Makes completions late by random amounts. */
    public FakeAdapter lagging() {
        lags = true;
        return this;
    }

    public FakeDevice start() {
        return start(Settings.of());
    }

    /** Opens the device. It keeps out of the disk cache unless the settings name a folder for that. */
    public FakeDevice start(Settings settings) {
        boolean caches = settings.toString().contains("cacheDirectory=");
        backend = new FakeBackend(limits(), features, seed, lags);
        backend.prebuilds = prebuilds;
        backend.heaps = heaps;
        backend.watchdog = watchdog == null ? null : new FakeWatchdog(backend.calls, watchdog);
        backend.hasClock = hasClock;
        backend.clockNeedsIdleDevice = clockNeedsIdleDevice;
        return new FakeDevice(Adapters.open("fake", this, settings.with("cache", caches)), backend);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public AdapterKind kind() {
        return kind;
    }

    @Override
    public String identity() {
        return identity;
    }

    @Override
    public Set<Feature> features() {
        return features;
    }

    @Override
    public Limits limits() {
        return new Limits(
                memoryBytes,
                maxStorageBytes,
                maxGroups,
                maxGroupSize,
                subgroupSize,
                sharedBytes,
                maxBuffers,
                typedStorage,
                exclusiveStaging,
                pinsHostMemory);
    }

    @Override
    public boolean hasWatchdog() {
        return watchdog != null;
    }

    @Override
    public Backend open() {
        return backend;
    }
}
