package dev.sugarcube.bench.harness;

import dev.sugarcube.DeviceInfo;
import java.io.IOException;
import java.util.Optional;

/** A benchmark that needs a GPU on one driver, and says so in its row where there is none. */
public abstract class GpuBenchmark implements Benchmark {
    public final GpuDriver driver;

    public GpuBenchmark(GpuDriver driver) {
        this.driver = driver;
    }

    public abstract String work(Setup.Sizes sizes);

    /** Like {@link #run}, given the device and the text for the row's first cell. */
    public abstract Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException;

    @Override
    public final Row run(Setup setup) throws IOException, InterruptedException {
        String work = work(setup.sizes()) + ", ";
        Optional<DeviceInfo> gpu = setup.gpu(driver);
        return gpu.isPresent()
                ? measure(work + gpu.get().id(), gpu.get(), setup)
                : Row.withoutResult(work + driver.id(), Row.NO_GPU);
    }
}
