package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.DoubleComplex;
import dev.sugarcube.kernels.Fft;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;

/** A batch of {@link Fft}s of floats, against cuFFT through {@code torch.fft}. */
final class GpuFft extends LibraryBenchmark {
    /** The names are those of {@code torch_peer.py}. */
    enum Kind {
        LINES,
        SQUARES,
        /** The powers of windowed frames of reals, which start a quarter of their length apart. */
        SPECTROGRAM
    }

    private static final int SAMPLES = 6;

    private final Kind kind;
    private final int fullLength;

    GpuFft(Kind kind, int length, GpuDriver driver, Map<String, Double> targets) {
        super(driver, targets);
        this.kind = kind;
        this.fullLength = length;
    }

    @Override
    public String name() {
        return "fft-" + word() + "-" + fullLength + "-" + driver.id();
    }

    private String word() {
        return kind.name().toLowerCase(Locale.ROOT);
    }

    private int length(Setup.Sizes sizes) {
        return sizes.areFull() ? fullLength : 16;
    }

    private int points(Setup.Sizes sizes) {
        return length(sizes) * (kind == Kind.SQUARES ? length(sizes) : 1);
    }

    private int batch(Setup.Sizes sizes) {
        return (1 << (sizes.gpuLogLength() - (kind == Kind.SPECTROGRAM ? 1 : 2))) / points(sizes);
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "%s, %d of %d%s"
                .formatted(
                        kind == Kind.SPECTROGRAM ? "spectrogram" : "FFT",
                        batch(sizes),
                        length(sizes),
                        kind == Kind.SQUARES ? "^2" : "");
    }

    @Override
    String operation(Setup.Sizes sizes) {
        return "fft:" + word() + ":" + batch(sizes) + ":" + length(sizes);
    }

    @Override
    double roughSeconds(Setup.Sizes sizes) {
        return 1e-3;
    }

    @Override
    String figure(Setup.Sizes sizes, double seconds) {
        return Row.microseconds(seconds);
    }

    @Override
    double secondsPerLaunch(Device device, Setup.Sizes sizes) {
        int length = length(sizes);
        if (kind == Kind.SPECTROGRAM) {
            return spectrogram(device, batch(sizes), length);
        }
        int points = points(sizes);
        int[] shape = {batch(sizes), points / length, length, 2};
        Fft.Options axes = kind == Kind.SQUARES ? Fft.along(1, 2) : Fft.along(2);
        try (Operand in = Operand.random(device, Format.F32, 1, shape);
                Operand out = Operand.random(device, Format.F32, 2, shape)) {
            Runnable call = () -> Fft.forward(device, in.tensor(), out.tensor(), axes);
            call.run();
            out.check(
                    SAMPLES,
                    index -> {
                        int start = index / 2 / points * points;
                        DoubleComplex sum = dft(
                                points,
                                length,
                                index / 2 - start,
                                j -> new DoubleComplex(in.at(2 * (start + j)), in.at(2 * (start + j) + 1)));
                        return index % 2 == 0 ? sum.re() : sum.im();
                    },
                    2e-6 * Math.sqrt(points));
            return time(device, call);
        }
    }

    private static double spectrogram(Device device, int frames, int length) {
        int hop = length / 4;
        int bins = length / 2 + 1;
        Layout overlapping = Layout.of(frames, length).withStrides(hop, 1);
        try (Operand sound = Operand.random(device, Format.F32, 1, overlapping.requiredLength());
                Operand window = Operand.random(device, Format.F32, 2, length);
                Operand out = Operand.random(device, Format.F32, 3, frames, bins)) {
            FloatArray weights = window.floats().array();
            Fft.Options fused =
                    Fft.along(1).onLoad((z, _, k) -> z.times(weights.get(k))).onStoreReal((z, _, _) -> z.power());
            Runnable call =
                    () -> Fft.forwardReal(device, Tensor.of(sound.floats().array(), overlapping), out.tensor(), fused);
            call.run();
            out.check(
                    SAMPLES,
                    index -> dft(
                                    length,
                                    length,
                                    index % bins,
                                    j -> new DoubleComplex(sound.at(index / bins * hop + j) * window.at(j), 0))
                            .power(),
                    1e-7 * length);
            return time(device, call);
        }
    }

    /** One point of the transform of a line, or of a square with rows of that length. */
    private static DoubleComplex dft(int points, int length, int position, IntFunction<DoubleComplex> in) {
        DoubleComplex[] roots = new DoubleComplex[length];
        Arrays.setAll(
                roots, k -> new DoubleComplex(Math.cos(2 * Math.PI * k / length), -Math.sin(2 * Math.PI * k / length)));
        DoubleComplex sum = new DoubleComplex(0, 0);
        for (int j = 0; j < points; j++) {
            long exponent = (long) (j % length) * (position % length) + (long) (j / length) * (position / length);
            sum = sum.plus(in.apply(j).times(roots[(int) (exponent % length)]));
        }
        return sum;
    }
}
