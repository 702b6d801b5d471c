package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.stream.IntStream;

@SoftwareGpus("wgpu")
class PhiloxTest {
    private static final long SEED = 0x299f31d0_a4093822L;
    private static final long STREAM = 0x03707344_13198a2eL;
    private static final int LENGTH = 40_009;

    /** The known answers for philox4x32 with 10 rounds that come with Random123. */
    @OnEveryDevice
    void givesThePublishedAnswers(Device gpu) {
        long[] inputs = {0, 0, 0, -1, -1, -1, SEED, STREAM, 0x85a308d3_243f6a88L};
        int[] answers = {
            0x6627e8d5,
            0xe169c58d,
            0xbc57ac4c,
            0x9b00dbd8,
            0x408f276d,
            0x41c83b0e,
            0xa20bc7c6,
            0x6d5451fd,
            0xd16cfe09,
            0x94fdcceb,
            0x5001e420,
            0x24126ea1
        };
        int[] onDevice = new int[answers.length];
        gpu.forEach(
                3,
                i -> Philox.bits(inputs[3 * i], inputs[3 * i + 1], inputs[3 * i + 2])
                        .store(onDevice, 4 * i));
        assertThat(onDevice).isEqualTo(answers);
    }

    private static long word(int index) {
        return Integer.toUnsignedLong(Philox.bits(SEED, STREAM, index / 4).get(index % 4));
    }

    /** An element's bits, at the top of a long. */
    private static long bits(Kind kind, int index) {
        return kind.bytes == Long.BYTES ? word(2 * index) | word(2 * index + 1) << 32 : word(index) << 32;
    }

    @OnEveryDevice
    void fillsWithTheHostsBits(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.INT, Kind.BYTE, Kind.LONG)) {
            for (int length : new int[] {0, 1, 1031}) {
                try (DeviceArray out = kind.zeros(gpu, length)) {
                    Philox.fillBits(gpu, out, SEED, STREAM);
                    Trials.assertSame(
                            kind.name(),
                            kind.readBits(out),
                            IntStream.range(0, length)
                                    .mapToLong(i -> kind == Kind.LONG ? bits(kind, i) : kind.narrow(word(i)))
                                    .toArray());
                }
            }
        }
    }

    @OnEveryDevice
    void fillsWithFractionsThatNoRoundingTakesToOne(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.HALF, Kind.BFLOAT16, Kind.DOUBLE)) {
            int precision = -Math.getExponent(kind.rounding);
            try (DeviceArray out = kind.zeros(gpu, LENGTH)) {
                Philox.fillUniform(gpu, out, SEED, STREAM);
                Trials.assertClose(
                        kind.name(),
                        kind.read(out),
                        IntStream.range(0, LENGTH)
                                .mapToDouble(i -> (bits(kind, i) >>> (64 - precision)) * kind.rounding)
                                .toArray(),
                        _ -> 0);
            }
        }
    }

    @OnEveryDevice
    void fillsWithANormalDistribution(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.HALF, Kind.DOUBLE)) {
            try (DeviceArray out = kind.zeros(gpu, LENGTH)) {
                Philox.fillNormal(gpu, out, SEED, STREAM);
                double[] x = kind.read(out);
                double[] moments = {
                    Arrays.stream(x).sum(),
                    Arrays.stream(x).map(v -> v * v).sum(),
                    Arrays.stream(x).map(v -> v * v * v * v).sum(),
                    IntStream.range(1, LENGTH).mapToDouble(i -> x[i - 1] * x[i]).sum()
                };
                double[] variances = {1, 2, 96, 1};
                Trials.assertClose(
                        kind.name(),
                        moments,
                        new double[] {0, LENGTH, 3 * LENGTH, 0},
                        i -> 4 * Math.sqrt(variances[i] * LENGTH));
                if (kind != Kind.DOUBLE) {
                    Trials.assertClose(
                            "the host's",
                            x,
                            IntStream.range(0, LENGTH)
                                    .mapToDouble(i -> kind.round(
                                            Philox.normal(SEED, STREAM, i / 4).get(i % 4)))
                                    .toArray(),
                            _ -> 0);
                }
            }
        }
    }

    @OnEveryDevice
    void aKernelGetsTheHostsDoubles(Device gpu) {
        double[] both = new double[4 * 50];
        gpu.forEach(50, i -> {
            Philox.uniformDoubles(SEED, STREAM, i).store(both, 2 * i);
            Philox.normalDoubles(SEED, STREAM, i).store(both, 100 + 2 * i);
        });
        for (int i = 0; i < 100; i++) {
            double radius = StrictMath.sqrt(-2 * StrictMath.log(1 - both[i & ~1]));
            double angle = Math.TAU * both[i | 1];
            assertThat(both[i]).isEqualTo((bits(Kind.DOUBLE, i) >>> 11) * 0x1p-53);
            assertThat(both[100 + i])
                    .isEqualTo(radius * (i % 2 == 0 ? StrictMath.cos(angle) : StrictMath.sin(angle)))
                    .isEqualTo(Philox.normalDoubles(SEED, STREAM, i / 2).get(i % 2));
        }
    }

    @OnEveryDevice
    void namesAnArrayOfTheWrongType(Device gpu) {
        try (FloatArray floats = gpu.floats(1);
                IntArray ints = gpu.ints(1)) {
            Trials.assertRefused(() -> Philox.fillBits(gpu, floats, 0, 0), "out is FloatArray[1]");
            Trials.assertRefused(() -> Philox.fillNormal(gpu, ints, 0, 0), "out is IntArray[1]");
        }
    }
}
