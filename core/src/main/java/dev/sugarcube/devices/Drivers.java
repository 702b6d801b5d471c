package dev.sugarcube.devices;

import static java.util.stream.Collectors.joining;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.AdapterKind;
import dev.sugarcube.driver.Driver;
import dev.sugarcube.driver.cpu.CpuDriver;
import dev.sugarcube.driver.cuda.CudaDriver;
import dev.sugarcube.driver.vulkan.VulkanDriver;
import dev.sugarcube.driver.wgpu.WgpuDriver;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** Finds devices by name, or the best one. A driver is not touched until it is asked for. */
public final class Drivers {
    /** In order of preference. */
    public static final List<Driver> ALL =
            List.of(new CudaDriver(), new VulkanDriver(), new WgpuDriver(), new CpuDriver());

    /** The debug device is opened only by name: it is never listed or chosen as the best. */
    private static final String DEBUG = "debug";

    private static final AtomicBoolean FALLBACK_LOGGED = new AtomicBoolean();

    private static final Set<Driver> STARTED = ConcurrentHashMap.newKeySet();

    private Drivers() {}

    /** Skips the drivers that were never started: the class loader may be closed by now, so their classes could not load. */
    static void shutDown() {
        ALL.stream().filter(STARTED::contains).forEach(Driver::shutDown);
    }

    private static List<NamedAdapter> devicesOf(Driver driver, Config config) {
        List<NamedAdapter> devices = new ArrayList<>();
        for (Adapter adapter : adaptersOf(driver, config)) {
            String id = driver instanceof CpuDriver ? driver.name() : driver.name() + ":" + devices.size();
            devices.add(new NamedAdapter(driver.name(), id, adapter));
        }
        return devices;
    }

    private static List<Adapter> adaptersOf(Driver driver, Config config) {
        try {
            STARTED.add(driver);
            return driver.adapters(config);
        } catch (RuntimeException | LinkageError e) {
            if (NativeAccess.wasDenied(e)) {
                throw NativeAccess.denial(e);
            }
            throw e;
        }
    }

    public static List<NamedAdapter> of(String name, Config config) {
        Driver driver = driverNamed(name)
                .orElseThrow(() -> new SugarcubeException("There is no driver \"" + name + "\".\nFix: use one of "
                        + ALL.stream().map(Driver::name).collect(joining(", ")) + "."));
        return List.copyOf(devicesOf(driver, config));
    }

    private static Optional<Driver> driverNamed(String name) {
        return ALL.stream().filter(driver -> driver.name().equals(name)).findFirst();
    }

    /** Real GPUs first, then {@code cpu}, then software that imitates a GPU. */
    public static List<NamedAdapter> all(Config config) {
        List<NamedAdapter> devices = new ArrayList<>();
        for (Driver driver : ALL) {
            try {
                devices.addAll(devicesOf(driver, config));
            } catch (SugarcubeException _) {
                // Opening the driver by name gives the reason.
            }
        }
        devices.sort(Comparator.comparingInt(
                device -> device.isGpu() ? 0 : device.id().equals("cpu") ? 1 : 2));
        return List.copyOf(devices);
    }

    public static NamedAdapter best(Config config) {
        List<String> reasons = new ArrayList<>();
        for (Driver driver : ALL.subList(0, ALL.size() - 1)) {
            try {
                NamedAdapter first = devicesOf(driver, config).getFirst();
                if (first.isGpu()) {
                    return first;
                }
                reasons.add(
                        driver.name() + ": only software, " + first.adapter().name() + ".");
            } catch (SugarcubeException e) {
                reasons.add(
                        driver.name() + ": " + String.valueOf(e.getMessage()).replace('\n', ' '));
            }
        }
        if (!FALLBACK_LOGGED.getAndSet(true)) {
            System.Logger logger = System.getLogger("dev.sugarcube");
            logger.log(
                    System.Logger.Level.INFO,
                    "No GPU was found, so kernels run on cpu; \"sugarcube doctor\" says why.");
            reasons.forEach(reason -> logger.log(System.Logger.Level.DEBUG, reason));
        }
        return devicesOf(ALL.getLast(), config).getFirst();
    }

    public static NamedAdapter named(String name, Config config) {
        String[] parts = name.strip().toLowerCase(Locale.ROOT).split(":", 2);
        List<NamedAdapter> candidates = candidates(name, parts[0], config);
        for (int i = 0; i < candidates.size(); i++) {
            if (parts.length == 1 || parts[1].equals(Integer.toString(i))) {
                return candidates.get(i);
            }
        }
        throw new SugarcubeException("There is no device \"" + name + "\".\nFix: use one of "
                + (candidates.isEmpty() ? all(config) : candidates)
                        .stream().map(NamedAdapter::toString).collect(joining(", "))
                + ".");
    }

    private static List<NamedAdapter> candidates(String name, String family, Config config) {
        if (family.equals(DEBUG)) {
            return List.of(new NamedAdapter(ALL.getLast().name(), DEBUG, CpuDriver.forDebugging(config)));
        }
        Optional<Driver> driver = driverNamed(family);
        if (driver.isPresent()) {
            try {
                return devicesOf(driver.get(), config);
            } catch (SugarcubeException e) {
                throw new SugarcubeException("Cannot open \"" + name + "\": " + e.getMessage(), e);
            }
        }
        for (AdapterKind kind : AdapterKind.values()) {
            if (kind.name().equalsIgnoreCase(family)) {
                return all(config).stream()
                        .filter(device -> device.adapter().kind() == kind)
                        .toList();
            }
        }
        return List.of();
    }
}
