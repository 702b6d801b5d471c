package dev.sugarcube.bench.library;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Float8E4M3Array;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Samples;
import java.util.Locale;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A dense tensor of numbers uniform in [-1, 1), or over the range of a byte, any of which the host can compute. */
public record Operand(Format format, RandomFloats source, Tensor<?> tensor) implements AutoCloseable {
    /** The names are those of {@code torch_peer.py}. */
    public enum Format {
        F32(Float.BYTES, 0x1p-24),
        TF32(Float.BYTES, 0x1p-10),
        F16(Short.BYTES, 0x1p-11),
        BF16(Short.BYTES, 0x1p-8),
        F64(Double.BYTES, 0x1p-53),
        E4M3(Byte.BYTES, 0x1p-4),
        /** Multiplied with the short sums of the matrix units alone. */
        E4M3_FAST(Byte.BYTES, 0x1p-4),
        I8(Byte.BYTES, 0),
        I32(Integer.BYTES, 0);

        final int bytes;
        /** The most that one rounding changes a number, relative to it. */
        public final double roundoff;

        Format(int bytes, double roundoff) {
            this.bytes = bytes;
            this.roundoff = roundoff;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public static Operand random(Launcher on, Format format, int seed, int... shape) {
        Device device = on.device();
        Layout layout = Layout.of(shape);
        int length = layout.elementCount();
        DeviceArray array = switch (format) {
            case F32, TF32 -> device.uninitializedFloats(length);
            case F16 -> device.uninitializedHalves(length);
            case BF16 -> device.uninitializedBFloat16s(length);
            case F64 -> device.uninitializedDoubles(length);
            case E4M3, E4M3_FAST -> device.uninitializedFloat8E4M3s(length);
            case I8 -> device.uninitializedBytes(length);
            case I32 -> device.uninitializedInts(length);
        };
        RandomFloats source = new RandomFloats(seed);
        Tensor<?> line = Tensor.of(array, Layout.of(length));
        float scale = scaleOf(format);
        on.forEach(length, i -> {
            float value = source.at(i) * scale;
            if (array instanceof DoubleArray doubles) {
                doubles.set(i, value);
            } else {
                line.at(i).setFloat(value);
            }
        });
        return new Operand(format, source, Tensor.of(array, layout));
    }

    private static float scaleOf(Format format) {
        return format.roundoff == 0 ? 32 : 0.25f;
    }

    static void closeAll(Operand... operands) {
        Stream.of(operands).forEach(Operand::close);
    }

    public Tensor<FloatArray> floats() {
        return Tensor.of((FloatArray) tensor.array(), tensor.layout());
    }

    /** What an element was made as. */
    public double at(int index) {
        float value = source.at(index) * scaleOf(format);
        return switch (format) {
            case F16 -> Float.float16ToFloat(Float.floatToFloat16(value));
            case BF16 -> BFloat16Array.fromBits(BFloat16Array.toBits(value));
            case E4M3, E4M3_FAST -> Float8E4M3Array.fromBits(Float8E4M3Array.toBits(value));
            case I8, I32 -> (int) value;
            case F32, TF32, F64 -> value;
        };
    }

    /** Throws unless scattered elements now hold what they should, give or take the tolerance and their own rounding. */
    public void check(int samples, IntToDoubleFunction expected, double tolerance) {
        int length = tensor.layout().elementCount();
        Tensor<?> line = Tensor.of(tensor.array(), Layout.of(length));
        double[] wanted = IntStream.range(0, samples)
                .parallel()
                .mapToDouble(sample -> expected.applyAsDouble(Samples.indexOf(sample, length)))
                .toArray();
        for (int sample = 0; sample < samples; sample++) {
            int index = Samples.indexOf(sample, length);
            double actual = line.at(index).getDouble();
            if (!(Math.abs(actual - wanted[sample]) <= tolerance + 2 * format.roundoff * Math.abs(wanted[sample]))) {
                throw new IllegalStateException(
                        "element %d is %s, but plain Java gives %s".formatted(index, actual, wanted[sample]));
            }
        }
    }

    @Override
    public void close() {
        tensor.array().close();
    }
}
