package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** What records and lambdas cost: the n-body step with them, against the same with scalars. */
public final class GpuRecords extends GpuBenchmark {
    private static final double TARGET = 0.98;

    public GpuRecords(GpuDriver driver) {
        super(driver);
    }

    @Override
    public String name() {
        return "records-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return NBody.RECORDS.describe(NBody.RECORDS.size(sizes)) + ", records and lambdas";
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) {
        int size = NBody.RECORDS.size(setup.sizes());
        try (Device device = Sugarcube.open(gpu.id())) {
            double[] seconds = NBody.RECORDS
                    .timing()
                    .secondsPerLaunch(Stream.of(NBody.RECORDS, NBody.SCALARS)
                            .map(form -> new Timing.Work(
                                    form.prepareAndCheck(device, size).launch(), device::sync))
                            .toArray(Timing.Work[]::new));
            return Row.ofSpeed(work, seconds[0], "scalars", OptionalDouble.of(seconds[1]), TARGET);
        }
    }
}
