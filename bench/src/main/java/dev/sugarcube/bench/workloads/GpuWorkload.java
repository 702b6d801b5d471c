package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Samples;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Nvcc;
import dev.sugarcube.bench.peers.Timing;
import java.io.IOException;
import java.util.Optional;

/** A {@link Workload} against its twin in CUDA C. Both sides' results are checked against plain Java's. */
public final class GpuWorkload extends GpuBenchmark {
    private static final Nvcc NVCC = new Nvcc();

    private final Workload workload;

    public GpuWorkload(Workload workload, GpuDriver driver) {
        super(driver);
        this.workload = workload;
    }

    @Override
    public String name() {
        return "cuda-" + workload.id() + "-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return workload.describe(workload.size(sizes));
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        int size = workload.size(setup.sizes());
        double ours;
        int length;
        try (Device device = Sugarcube.open(gpu.id())) {
            Workload.Prepared prepared = workload.prepareAndCheck(device, size);
            length = prepared.outputs().getFirst().length();
            ours = workload.timing().secondsPerLaunch(new Timing.Work(prepared.launch(), device::sync))[0];
        }
        Optional<Nvcc.Result> peer = NVCC.run(workload.id(), size, Samples.COUNT, workload.timing(), gpu);
        peer.ifPresent(result -> workload.check(new Samples(result.samples()), size, length, workload.peerTolerance()));
        Row row = Row.ofSpeed(
                work,
                ours,
                "CUDA C",
                peer.stream().mapToDouble(Nvcc.Result::secondsPerLaunch).findFirst(),
                driver == GpuDriver.CUDA ? 0.97 : 0.9);
        return driver == GpuDriver.WGPU ? row.withoutTarget() : row;
    }
}
