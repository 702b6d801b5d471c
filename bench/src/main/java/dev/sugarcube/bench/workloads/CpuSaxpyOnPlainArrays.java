package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.bench.harness.RandomFloats;

public final class CpuSaxpyOnPlainArrays extends CpuSaxpy {
    @Override
    public String name() {
        return "cpu-plain-arrays";
    }

    @Override
    String kindOfArrays() {
        return "plain arrays";
    }

    @Override
    Runnable prepare(Device device, int length) {
        float[] x = RandomFloats.X.toArray(length);
        float[] y = RandomFloats.Y.toArray(length);
        Runnable launch = () -> Saxpy.launch(device, Saxpy.K, x, y);
        launch.run();
        Saxpy.AFTER_ONE_LAUNCH.check(y);
        return launch;
    }
}
