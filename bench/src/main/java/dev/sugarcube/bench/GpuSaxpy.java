package dev.sugarcube.bench;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;

final class GpuSaxpy extends GpuElementwise {
    GpuSaxpy(GpuDriver driver) {
        super("saxpy", driver);
    }

    @Override
    void launch(Device device, FloatArray x, FloatArray y) {
        Saxpy.launch(device, Saxpy.K, x, y);
    }

    @Override
    Expected expected() {
        return Saxpy.AFTER_ONE_LAUNCH;
    }

    @Override
    int bytesPerElement() {
        return Saxpy.BYTES_PER_ELEMENT;
    }
}
