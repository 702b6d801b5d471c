package dev.sugarcube.kernels;

import static dev.sugarcube.kernels.Kind.BFLOAT16;
import static dev.sugarcube.kernels.Kind.BYTE;
import static dev.sugarcube.kernels.Kind.DOUBLE;
import static dev.sugarcube.kernels.Kind.E4M3;
import static dev.sugarcube.kernels.Kind.E5M2;
import static dev.sugarcube.kernels.Kind.FLOAT;
import static dev.sugarcube.kernels.Kind.HALF;
import static dev.sugarcube.kernels.Kind.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Products of bytes, fp8 and doubles, whose factors are whole numbers that make every sum exact. */
@SoftwareGpus("vulkan")
class ProductTypesTest {
    private static final int GPU_ROUNDS = Integer.getInteger("sugarcube.test.products", 16);
    private static final int BATCH = 2;

    private final SplittableRandom random = Trials.random();

    private enum Order {
        ROWS,
        COLUMNS,
        SCATTERED
    }

    private enum Epilogue {
        NONE,
        FLOATS,
        INTS
    }

    private record Form(Kind a, Order aOrder, Kind b, Order bOrder, Kind out, Order outOrder, Epilogue epilogue) {}

    private Layout layout(Order order, int count, int rows, int columns) {
        return switch (order) {
            case ROWS -> Layout.of(count, rows, columns);
            case COLUMNS -> Layout.of(count, rows, columns).withStrides(rows * columns, 1, rows);
            case SCATTERED -> Trials.scattered(random, count, rows, columns);
        };
    }

    private double[] factors(Kind kind, Layout layout) {
        int bound = kind == BYTE ? 128 : kind == DOUBLE ? 1 << 19 : 2;
        return random.ints(layout.requiredLength(), -bound, bound)
                .asDoubleStream()
                .toArray();
    }

    private static Tensor<ByteArray> bytes(Tensor<?> tensor) {
        return Tensor.of((ByteArray) tensor.array(), tensor.layout());
    }

    private void check(Device gpu, Form form, int rows, int depth, int columns) {
        Layout left = layout(form.aOrder(), BATCH, rows, depth);
        Layout right = layout(form.bOrder(), 1, depth, columns);
        Layout result = layout(form.outOrder(), BATCH, rows, columns);
        double[] as = factors(form.a(), left);
        double[] bs = factors(form.b(), right);
        double[] expected = new double[result.requiredLength() + 3];
        try (DeviceArray aArray = form.a().upload(gpu, as);
                DeviceArray bArray = form.b().upload(gpu, bs);
                DeviceArray outArray = form.out().zeros(gpu, expected.length)) {
            Tensor<?> a = Tensor.of(aArray, left);
            Tensor<?> b = Tensor.of(bArray, right);
            Tensor<?> out = Tensor.of(outArray, result);
            switch (form.epilogue()) {
                case NONE -> Matrices.multiply(gpu, a, b, out);
                case FLOATS ->
                    Matrices.multiply(
                            gpu, a, b, out, (sum, batch, row, column) -> sum * 0x1p-7f + (batch + row - column));
                case INTS ->
                    Matrices.multiplyBytes(
                            gpu,
                            bytes(a),
                            bytes(b),
                            out,
                            (sum, batch, row, column) -> sum * 1001 + batch + row - column);
            }

            Sample.forEachPosition(new int[] {BATCH, rows, columns}, at -> {
                int aStart = left.offset() + at[0] * left.stride(0) + at[1] * left.stride(1);
                int bStart = right.offset() + at[2] * right.stride(2);
                double sum = 0;
                for (int k = 0; k < depth; k++) {
                    sum += as[aStart + k * left.stride(2)] * bs[bStart + k * right.stride(1)];
                }
                int shift = at[0] + at[1] - at[2];
                expected[result.indexOf(at)] = form.out()
                        .round(
                                switch (form.epilogue()) {
                                    case NONE -> sum;
                                    case FLOATS -> (double) ((float) sum * 0x1p-7f + shift);
                                    case INTS -> (double) (((int) sum) * 1001 + shift);
                                });
            });
            Trials.assertClose(
                    form + " of " + List.of(rows, depth, columns), form.out().read(outArray), expected, _ -> 0);
        }
    }

    @OnEveryDevice
    void bytesAreSummedExactly(Device gpu) {
        Form form = new Form(BYTE, Order.ROWS, BYTE, Order.ROWS, INT, Order.ROWS, Epilogue.NONE);
        check(gpu, form, 68, 2100, 72);
        check(gpu, form, 1, 300, 20);
        check(gpu, new Form(BYTE, Order.ROWS, BYTE, Order.COLUMNS, INT, Order.ROWS, Epilogue.NONE), 1, 320, 20);
        check(gpu, form, 3, 0, 2);
    }

    @OnEveryDevice
    void anEpilogueScalesBytesOrKeepsThemExact(Device gpu) {
        assumeTrue(gpu.info().runsInJvm() || Breadth.isFull(gpu));
        check(gpu, new Form(BYTE, Order.ROWS, BYTE, Order.COLUMNS, HALF, Order.ROWS, Epilogue.FLOATS), 40, 48, 56);
        check(gpu, new Form(BYTE, Order.SCATTERED, BYTE, Order.ROWS, BYTE, Order.COLUMNS, Epilogue.INTS), 5, 7, 9);
    }

    @OnEveryDevice
    void bothFormatsOfFp8MixAndMayBeStored(Device gpu) {
        assumeTrue(gpu.info().runsInJvm() || Breadth.isFull(gpu));
        check(gpu, new Form(E4M3, Order.ROWS, E5M2, Order.COLUMNS, E4M3, Order.ROWS, Epilogue.FLOATS), 50, 80, 64);
        check(gpu, new Form(E5M2, Order.ROWS, E4M3, Order.COLUMNS, FLOAT, Order.ROWS, Epilogue.NONE), 7, 80, 1);
    }

    /** The sum is past 2^31, and its terms are odd, so that no float could hold a part of it. */
    @OnEveryDevice
    void aLongSumOfBytesWrapsAround(Device gpu) {
        int depth = 140_001;
        int side = gpu.info().isGpu() || gpu.info().runsInJvm() ? 48 : 1;
        try (ByteArray bytes = gpu.bytes(depth);
                IntArray out = gpu.ints((long) side * side)) {
            bytes.fill(Byte.MAX_VALUE);
            Tensor<ByteArray> rows = Tensor.of(bytes, Layout.of(side, depth).withStrides(0, 1));
            Matrices.multiply(gpu, rows, rows.transposed(0, 1), Tensor.of(out, Layout.of(side, side)));
            assertThat(out.toArray()).containsOnly((int) (127L * 127 * depth));
        }
    }

    @OnEveryDevice
    void randomFormsAndShapes(Device gpu) {
        assumeTrue(gpu.info().isGpu() || System.getProperty("sugarcube.test.products") != null);
        for (int round = 0; round < GPU_ROUNDS; round++) {
            Kind a = List.of(BYTE, E4M3, gpu.info().has(DeviceFeature.DOUBLE) ? DOUBLE : BYTE, E5M2)
                    .get(round % 4);
            Epilogue epilogue = a == DOUBLE
                    ? Epilogue.NONE
                    : a == BYTE ? pick(Epilogue.values()) : pick(Epilogue.NONE, Epilogue.FLOATS);
            Form form = new Form(
                    a,
                    pick(Order.ROWS, pick(Order.values())),
                    a == BYTE || a == DOUBLE ? a : pick(E4M3, E4M3, E5M2, pick(HALF, BFLOAT16, FLOAT)),
                    pick(Order.values()),
                    a == DOUBLE
                            ? a
                            : a == BYTE
                                    ? pick(INT, BFLOAT16, epilogue == Epilogue.NONE ? FLOAT : BYTE)
                                    : pick(FLOAT, HALF, E5M2),
                    pick(Order.ROWS, pick(Order.values())),
                    epilogue);
            int grain = pick(1, 16, 16);
            check(gpu, form, size(grain, 300), size(grain, pick(300, 3000)), size(grain, 300));
        }
    }

    private int size(int grain, int most) {
        return random.nextInt(8) == 0 ? random.nextInt(1, 9) : grain * random.nextInt(1, most / grain);
    }

    @SafeVarargs
    private <T> T pick(T... options) {
        return options[random.nextInt(options.length)];
    }

    @Test
    void typesThatDoNotFitAreNamed() {
        try (Device cpu = Sugarcube.open("cpu")) {
            Layout square = Layout.of(2, 2);
            Tensor<?> bytes = Tensor.of(cpu.bytes(4), square);
            Tensor<?> small = Tensor.of(cpu.float8E4M3s(4), square);
            Tensor<?> ints = Tensor.of(cpu.ints(4), square);
            Trials.assertRefused(
                    () -> Matrices.multiply(cpu, bytes, small, ints), "ByteArray, Float8E4M3Array and IntArray");
            Trials.assertRefused(() -> Matrices.multiply(cpu, small, small, ints), "and IntArray");
            Trials.assertRefused(
                    () -> Matrices.multiply(cpu, bytes, bytes, Tensor.of(cpu.bytes(4), square)),
                    "with an epilogue into bytes");
        }
    }
}
