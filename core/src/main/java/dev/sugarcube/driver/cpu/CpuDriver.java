package dev.sugarcube.driver.cpu;

import dev.sugarcube.DeviceKind;
import dev.sugarcube.config.Config;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Driver;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.emit.jvm.JvmTarget;
import dev.sugarcube.lower.Feature;
import java.util.List;
import java.util.Set;

/** The JVM itself as a device: kernels become hidden classes, and device memory is Java arrays. */
public final class CpuDriver implements Driver {
    @Override
    public String name() {
        return "cpu";
    }

    @Override
    public List<Adapter> adapters(Config config) {
        return List.of(new CpuAdapter(Runtime.getRuntime().availableProcessors(), false));
    }

    /** The same memory, for kernels that run as plain Java. */
    public static Adapter forDebugging() {
        return new CpuAdapter(1, true);
    }

    private record CpuAdapter(int cores, boolean runsLambdas) implements Adapter {
        @Override
        public String name() {
            return runsLambdas ? "plain Java" : cores + (cores == 1 ? " core" : " cores") + ", " + System.getProperty("os.arch");
        }

        @Override
        public DeviceKind kind() {
            return DeviceKind.SOFTWARE;
        }

        @Override
        public String identity() {
            return "cpu";
        }

        @Override
        public Set<Feature> features() {
            return new JvmTarget().features();
        }

        @Override
        public Limits limits() {
            return new Limits(
                    Long.MAX_VALUE, Long.MAX_VALUE, Integer.MAX_VALUE, 1024, Integer.MAX_VALUE, true, false, false);
        }

        @Override
        public Backend open() {
            return new CpuBackend(new Workers(cores));
        }
    }
}
