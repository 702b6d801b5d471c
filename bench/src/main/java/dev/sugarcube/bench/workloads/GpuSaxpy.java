package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.GpuDriver;

public final class GpuSaxpy extends GpuElementwise {
    public GpuSaxpy(GpuDriver driver) {
        super("saxpy", driver);
    }

    @Override
    public void launch(Device device, FloatArray x, FloatArray y) {
        Saxpy.launch(device, Saxpy.K, x, y);
    }

    @Override
    public Expected expected() {
        return Saxpy.AFTER_ONE_LAUNCH;
    }

    @Override
    int bytesPerElement() {
        return Saxpy.BYTES_PER_ELEMENT;
    }
}
