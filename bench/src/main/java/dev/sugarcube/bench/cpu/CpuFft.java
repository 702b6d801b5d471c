package dev.sugarcube.bench.cpu;

import dev.sugarcube.Device;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.kernels.Fft;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import org.jtransforms.fft.DoubleFFT_1D;

/** One long transform of doubles, from one array to another. JTransforms works in place, on whatever its last call left. */
public final class CpuFft implements Benchmark {
    @Override
    public String name() {
        return "cpu-fft";
    }

    @Override
    public Row run(Setup setup) {
        int logLength = setup.sizes().cpuLogLength() - 4;
        Contest.Entry entry =
                new Contest.Entry("FFT, 2^" + logLength + " complex doubles, cpu", c -> prepare(c, 1 << logLength));
        try (Device device = Sugarcube.open("cpu")) {
            CpuKernels.Result result =
                    CpuKernels.measure(device, entry, setup.sizes().areFull());
            return Row.ofSpeed(
                    entry.work(), result.seconds(), "JTransforms", OptionalDouble.of(result.peerSeconds()), 1);
        }
    }

    private static void prepare(Contest c, int length) {
        double[] x = new SplittableRandom(1).doubles(2L * length, -1, 1).toArray();
        double[] y = x.clone();
        Tensor<DoubleArray> in = Tensor.of(c.own(c.device.doubles(x)), Layout.of(length, 2));
        Tensor<DoubleArray> out = Tensor.of(c.own(c.device.doubles(x.length)), in.layout());
        DoubleFFT_1D peer = new DoubleFFT_1D(length);
        c.ours = () -> Fft.forward(c.device, in, out);
        c.peers.add(() -> peer.complexForward(y));
        c.check = () -> {
            double[] ours = out.array().toArray();
            Contest.requireClose(y.length, i -> ours[i], i -> y[i], 1e-14 * Math.sqrt(length), 0);
        };
    }
}
