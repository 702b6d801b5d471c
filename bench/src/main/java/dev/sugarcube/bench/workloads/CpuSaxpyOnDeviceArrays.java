package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.bench.harness.RandomFloats;

public final class CpuSaxpyOnDeviceArrays extends CpuSaxpy {
    @Override
    public String name() {
        return "cpu-device-arrays";
    }

    @Override
    String kindOfArrays() {
        return "device arrays";
    }

    @Override
    Runnable prepare(Device device, int length) {
        FloatArray x = RandomFloats.X.toDevice(device, length);
        FloatArray y = RandomFloats.Y.toDevice(device, length);
        Runnable launch = () -> Saxpy.launch(device, Saxpy.K, x, y);
        launch.run();
        Saxpy.AFTER_ONE_LAUNCH.check(y);
        return launch;
    }
}
