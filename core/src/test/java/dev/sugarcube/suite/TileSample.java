package dev.sugarcube.suite;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Float8Array;
import dev.sugarcube.FloatArray;
import dev.sugarcube.HalfArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.TiledMatrix;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** A batch of matrices of small integers, whose products are exact in every format, amid NaNs or another filler. */
final class TileSample {
    enum Format {
        HALF,
        BFLOAT16,
        TF32,
        FLOAT,
        E4M3,
        E5M2,
        BYTE,
        INT,
        DOUBLE;

        /** Those that an accumulator of floats takes at any depth. */
        static Format[] ofTwoOrFourBytes() {
            return new Format[] {HALF, BFLOAT16, TF32, FLOAT};
        }
    }

    /** Which elements lie together, and whether lines start at multiples of 16 bytes. */
    enum Order {
        ROWS,
        COLUMNS,
        SCATTERED
    }

    final TiledMatrix matrix;
    private final Layout layout;
    private final float[] values;
    private final DeviceArray array;

    /** The batch has two axes, which no one stride covers. */
    TileSample(Device device, RandomGenerator random, Format format, Order order, int count, int rows, int columns) {
        int line = Math.ceilDiv(3 * Math.max(rows, columns), 16) * 16 + 16;
        int each = line * Math.max(rows, columns);
        Layout shape = Layout.of(2, count, rows, columns);
        layout = switch (order) {
            case ROWS -> shape.withStrides(count * each + 16, each, line, 1).withOffset(16);
            case COLUMNS -> shape.withStrides(each, 2 * each, 1, line).withOffset(16);
            case SCATTERED ->
                shape.withStrides(count * each + 1, each, line - 1, 3)
                        .withOffset(1)
                        .flip(random.nextInt(4));
        };
        values = new float[layout.requiredLength() + 64];
        Arrays.fill(values, format == Format.BYTE || format == Format.INT ? 99 : Float.NaN);
        forEachElement((batch, row, column) -> values[indexOf(batch, row, column)] = random.nextInt(-2, 3));
        array = upload(device, format, values);
        matrix = format == Format.TF32
                ? TiledMatrix.ofTf32(Tensor.of((FloatArray) array, layout))
                : TiledMatrix.of(Tensor.of(array, layout));
    }

    static DeviceArray upload(Device device, Format format, float[] values) {
        return switch (format) {
            case HALF -> device.halves(values);
            case BFLOAT16 -> device.bfloat16s(values);
            case TF32, FLOAT -> device.floats(values);
            case E4M3 -> device.float8E4M3s(values);
            case E5M2 -> device.float8E5M2s(values);
            case INT ->
                device.ints(IntStream.range(0, values.length)
                        .map(i -> (int) values[i])
                        .toArray());
            case DOUBLE ->
                device.doubles(IntStream.range(0, values.length)
                        .mapToDouble(i -> values[i])
                        .toArray());
            case BYTE -> {
                byte[] bytes = new byte[values.length];
                IntStream.range(0, values.length).forEach(i -> bytes[i] = (byte) values[i]);
                yield device.bytes(bytes);
            }
        };
    }

    private float[] download() {
        return switch (array) {
            case HalfArray halves -> halves.toArray();
            case BFloat16Array rough -> rough.toArray();
            case Float8Array small -> small.toArray();
            case FloatArray floats -> floats.toArray();
            default -> {
                Object all = array instanceof ByteArray bytes
                        ? bytes.toArray()
                        : array instanceof IntArray ints ? ints.toArray() : ((DoubleArray) array).toArray();
                float[] floats = new float[values.length];
                IntStream.range(0, floats.length).forEach(i -> floats[i] = (float) Array.getDouble(all, i));
                yield floats;
            }
        };
    }

    interface Elements {
        float at(int batch, int row, int column);
    }

    private void forEachElement(Elements action) {
        for (int batch = 0; batch < 2 * layout.size(1); batch++) {
            for (int row = 0; row < layout.size(2); row++) {
                for (int column = 0; column < layout.size(3); column++) {
                    var _ = action.at(batch, row, column);
                }
            }
        }
    }

    private int indexOf(int batch, int row, int column) {
        return layout.indexOf(batch / layout.size(1), batch % layout.size(1), row, column);
    }

    /** What the matrices held at first, and zero past their edges. */
    float at(int batch, int row, int column) {
        return row < layout.size(2) && column < layout.size(3) ? values[indexOf(batch, row, column)] : 0;
    }

    Elements times(TileSample right) {
        return (batch, row, column) -> {
            double sum = 0;
            int depth = Math.min(layout.size(3), right.layout.size(2));
            if (depth > 0 && row < layout.size(2) && column < right.layout.size(3)) {
                int own = indexOf(batch, row, 0);
                int other = right.indexOf(batch, 0, column);
                int ownStride = layout.stride(3);
                int otherStride = right.layout.stride(2);
                for (int k = 0; k < depth; k++) {
                    sum += values[own + k * ownStride] * right.values[other + k * otherStride];
                }
            }
            return (float) sum;
        };
    }

    /** Asserts the elements, and that nothing else was written. Zeros may have either sign. */
    void assertHolds(Elements expected, String what) {
        float[] all = values.clone();
        forEachElement((batch, row, column) -> all[indexOf(batch, row, column)] = expected.at(batch, row, column));
        float[] actual = download();
        for (int i = 0; i < all.length; i++) {
            if (all[i] != actual[i] && !(Float.isNaN(all[i]) && Float.isNaN(actual[i]))) {
                throw new AssertionError(what + ": " + actual[i] + " and not " + all[i] + " at " + i + " of " + layout);
            }
        }
    }
}
