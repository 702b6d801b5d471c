package dev.sugarcube.kernels;

import dev.sugarcube.Device;
import dev.sugarcube.kernels.FftCase.Call;
import dev.sugarcube.kernels.FftCase.Lambdas;
import dev.sugarcube.kernels.FftCase.Memory;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.CpuAsGpu;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.jtransforms.fft.DoubleFFT_1D;

/** Holds long transforms, which take several launches, to those of JTransforms. */
@SoftwareGpus({})
@AlsoOn(CpuAsGpu.ID)
class FftPeerTest {
    private final SplittableRandom random = Trials.random();
    private final Map<Integer, DoubleFFT_1D> plans = new HashMap<>();

    @OnEveryDevice
    void longLinesAgreeWithJTransforms(Device gpu) {
        List<FftCase> cases = List.of(
                along(Call.INVERSE, Kind.FLOAT, 1, 2, 40_000),
                along(Call.FORWARD_REAL, Kind.DOUBLE, 1, 2, 2 * 10_007),
                along(Call.FORWARD_REAL, Kind.FLOAT, 1, 9, 1024)
                        .with(Fft.Scaling.ORTHO, Memory.DENSE, Lambdas.REAL_STORE),
                along(Call.FORWARD, Kind.FLOAT, 1, 3, 4800),
                along(Call.FORWARD, Kind.FLOAT, 1, 3, 16_384).with(Fft.Scaling.FORWARD, Memory.SHARED, Lambdas.NONE),
                along(Call.FORWARD, Kind.DOUBLE, 0, 1 << 16, 3).with(Fft.Scaling.ORTHO, Memory.SHARED, Lambdas.COMPLEX),
                along(Call.INVERSE_REAL, Kind.FLOAT, 1, 2, 1 << 17)
                        .with(Fft.Scaling.BACKWARD, Memory.SCATTERED, Lambdas.COMPLEX),
                along(Call.FORWARD_REAL, Kind.FLOAT, 0, 3 * 10_007, 2),
                along(Call.INVERSE_REAL, Kind.DOUBLE, 1, 2, 31 * 29 * 23),
                along(Call.FORWARD, Kind.FLOAT, 0, 4096, 5),
                along(Call.FORWARD, Kind.FLOAT, 0, 3 << 20),
                along(Call.INVERSE, Kind.FLOAT, 0, 1_000_003));
        for (FftCase chosen : Breadth.isFull(gpu) ? cases : cases.subList(0, 1)) {
            chosen.check(
                    gpu,
                    random,
                    line -> plans.computeIfAbsent(line.length / 2, DoubleFFT_1D::new)
                            .complexForward(line));
        }
    }

    private static FftCase along(Call call, Kind kind, int axis, int... shape) {
        return new FftCase(call, kind, shape, axis);
    }
}
