package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.Setup;
import java.util.Map;

/** Another row's work by {@code mma.sync} and {@code cp.async} alone, as GPUs other than Hopper do it. The peer uses all units. */
final class WithSubgroupUnits extends LibraryBenchmark {
    private final LibraryBenchmark row;

    WithSubgroupUnits(LibraryBenchmark row) {
        super(row.driver, Map.of());
        this.row = row;
    }

    @Override
    public String name() {
        return "mma-" + row.name();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return row.work(sizes) + " by mma.sync";
    }

    @Override
    String operation(Setup.Sizes sizes) {
        return row.operation(sizes);
    }

    @Override
    double roughSeconds(Setup.Sizes sizes) {
        return row.roughSeconds(sizes);
    }

    @Override
    String figure(Setup.Sizes sizes, double seconds) {
        return row.figure(sizes, seconds);
    }

    @Override
    double secondsPerLaunch(Device device, Setup.Sizes sizes) {
        try (Device limited = Sugarcube.open(device.info().id(), Settings.of().with("matrixUnits", "subgroup"))) {
            return row.secondsPerLaunch(limited, sizes);
        }
    }
}
