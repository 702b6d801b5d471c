package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.HalfArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.ToDoubleBiFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** A tensor of random numbers in a random layout, and the same numbers on the host. Whatever is no element holds a NaN. */
final class Sample {
    enum Format {
        FLOAT(0x1p-24),
        HALF(0x1p-11),
        BFLOAT16(0x1p-8),
        DOUBLE(0x1p-53);

        /** The most that one rounding changes a number, relative to it. */
        final double roundoff;

        Format(double roundoff) {
            this.roundoff = roundoff;
        }
    }

    /** Which of the last two axes has neighbouring elements, and whether rows start at multiples of eight. */
    enum Order {
        ROWS,
        COLUMNS,
        ALIGNED_ROWS,
        ALIGNED_COLUMNS
    }

    final Format type;
    final Tensor<DeviceArray> tensor;
    private double[] values;

    Sample(Device gpu, RandomGenerator random, Format type, Order order, int... shape) {
        this(gpu, random, type, layout(random, order, shape));
    }

    Sample(Device gpu, RandomGenerator random, Format type, Layout layout) {
        this.type = type;
        int[] shape = Arguments.shape(layout);
        double[] numbers = new double[layout.requiredLength() + 3];
        Arrays.fill(numbers, Double.NaN);
        forEachPosition(shape, position -> numbers[layout.indexOf(position)] = random.nextDouble(-1, 1));
        float[] floats = toFloats(numbers);
        DeviceArray array = switch (type) {
            case FLOAT -> gpu.floats(floats);
            case HALF -> gpu.halves(floats);
            case BFLOAT16 -> gpu.bfloat16s(floats);
            case DOUBLE -> gpu.doubles(numbers);
        };
        tensor = Tensor.of(array, layout);
        values = download();
    }

    private static float[] toFloats(double[] numbers) {
        float[] floats = new float[numbers.length];
        for (int i = 0; i < floats.length; i++) {
            floats[i] = (float) numbers[i];
        }
        return floats;
    }

    /** Replaces each element by a function of its position and its value, rounded to the type. */
    void update(ToDoubleBiFunction<int[], Double> function) {
        forEachPosition(
                Arguments.shape(tensor),
                position -> values[tensor.layout().indexOf(position)] = function.applyAsDouble(position, at(position)));
        switch (tensor.array()) {
            case DoubleArray doubles -> doubles.copyFrom(values);
            case HalfArray halves -> halves.copyFrom(toFloats(values));
            case BFloat16Array rough -> rough.copyFrom(toFloats(values));
            default -> ((FloatArray) tensor.array()).copyFrom(toFloats(values));
        }
        values = download();
    }

    private static Layout layout(RandomGenerator random, Order order, int[] shape) {
        boolean isAligned = order == Order.ALIGNED_ROWS || order == Order.ALIGNED_COLUMNS;
        int rank = shape.length;
        int[] axes = IntStream.range(0, rank).toArray();
        if (rank >= 2 && (order == Order.COLUMNS || order == Order.ALIGNED_COLUMNS)) {
            axes[rank - 1] = rank - 2;
            axes[rank - 2] = rank - 1;
        }
        if (rank >= 3 && random.nextBoolean()) {
            axes[rank - 3] = axes[rank - 2];
            axes[rank - 2] = rank - 3;
        }
        int[] strides = new int[rank];
        int stride = isAligned ? 1 : random.nextInt(1, 3);
        for (int i = rank - 1; i >= 0; i--) {
            strides[axes[i]] = stride;
            int reach = stride * Math.max(shape[axes[i]], 1);
            stride = isAligned ? Math.ceilDiv(reach, 8) * 8 : reach + random.nextInt(3);
        }
        Layout layout = Layout.of(shape).withStrides(strides).withOffset(isAligned ? 8 : 1);
        // An aligned tensor mostly stays so, since the quickest plans take no other.
        return isAligned && random.nextInt(3) > 0 ? layout : Trials.flipped(random, layout);
    }

    static void forEachPosition(int[] shape, Consumer<int[]> action) {
        int count = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        for (int index = 0; index < count; index++) {
            int[] position = new int[shape.length];
            for (int axis = shape.length - 1, rest = index; axis >= 0; rest /= shape[axis--]) {
                position[axis] = rest % shape[axis];
            }
            action.accept(position);
        }
    }

    double at(int... position) {
        return values[tensor.layout().indexOf(position)];
    }

    /** Copies the last two axes at a position along the others. An axis of size one repeats. */
    double[][] matrix(int... batch) {
        Layout layout = tensor.layout();
        int rank = layout.rank();
        int start = layout.offset();
        for (int axis = 0; axis < rank - 2; axis++) {
            start += batch[batch.length - (rank - 2) + axis] % layout.size(axis) * layout.stride(axis);
        }
        double[][] matrix = new double[layout.size(rank - 2)][layout.size(rank - 1)];
        for (int row = 0; row < matrix.length; row++) {
            int line = start + row * layout.stride(rank - 2);
            Arrays.setAll(matrix[row], column -> values[line + column * layout.stride(rank - 1)]);
        }
        return matrix;
    }

    /** Reads what the device has written, and asserts that all of it lies in the tensor. */
    void readBack() {
        values = download();
        double[] outside = values.clone();
        forEachPosition(
                Arguments.shape(tensor), position -> outside[tensor.layout().indexOf(position)] = Double.NaN);
        assertThat(Arrays.stream(outside).filter(value -> !Double.isNaN(value)).count())
                .as("stores outside %s", tensor)
                .isZero();
    }

    /** The tolerance is for the sum. Rounding it to this sample's type comes on top. What is not finite must be matched. */
    void assertNear(double expected, double tolerance, int... position) {
        double actual = at(position);
        double subnormal = type == Format.HALF ? 0x1p-25 : 0;
        boolean isNear = Double.isFinite(expected)
                ? Math.abs(actual - expected) <= tolerance + 2 * type.roundoff * Math.abs(expected) + subnormal
                : Double.compare(actual, expected) == 0;
        if (!isNear) {
            throw new AssertionError(
                    "Expected " + expected + " at " + Arrays.toString(position) + " of " + tensor + ", not " + actual);
        }
    }

    private double[] download() {
        if (tensor.array() instanceof DoubleArray doubles) {
            return doubles.toArray();
        }
        float[] floats = switch (tensor.array()) {
            case HalfArray halves -> halves.toArray();
            case BFloat16Array rough -> rough.toArray();
            default -> ((FloatArray) tensor.array()).toArray();
        };
        return IntStream.range(0, floats.length).mapToDouble(i -> floats[i]).toArray();
    }
}
