package dev.sugarcube.bench.library;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.harness.SharedDevices;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.Matrices;
import dev.sugarcube.kernels.Quantization;
import dev.sugarcube.kernels.QuantizedMatrix;
import dev.sugarcube.kernels.Reduce;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Rows times quantised weights. For one row the peer is a sum of the same bytes, which stands for the speed of memory. For many
 * it is our own product of halves.
 */
final class GpuQuantized extends GpuBenchmark {
    private static final int DEPTH = 4096;
    private static final int MANY_ROWS = 512;

    /** Those of a layer of a model with 8 billion weights, and enough to make 576 MiB at 4 bits. */
    private static final int LAYER_OUTPUTS = 14_336;

    private static final int MEMORY_OUTPUTS = 1 << 18;
    private static final int SAMPLES = 32;

    private final Quantization type;
    private final boolean isOneRow;

    GpuQuantized(Quantization type, boolean isOneRow, GpuDriver driver) {
        super(driver);
        this.type = type;
        this.isOneRow = isOneRow;
    }

    @Override
    public String name() {
        return String.join(
                "-", "quantized", type.name().toLowerCase(Locale.ROOT), isOneRow ? "row" : "rows", driver.id());
    }

    private int rows(Setup.Sizes sizes) {
        return isOneRow ? 1 : Math.max(LibraryBenchmark.scaled(MANY_ROWS, sizes), 16);
    }

    private int depth(Setup.Sizes sizes) {
        return Math.max(LibraryBenchmark.scaled(DEPTH, sizes), 256);
    }

    private int outputs(Setup.Sizes sizes) {
        return LibraryBenchmark.scaled(isOneRow ? MEMORY_OUTPUTS : LAYER_OUTPUTS, sizes) & -2;
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "%s weights, %d x %d x %d".formatted(type, rows(sizes), depth(sizes), outputs(sizes));
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) {
        Device device = SharedDevices.get(gpu);
        int m = rows(setup.sizes());
        int k = depth(setup.sizes());
        int n = outputs(setup.sizes());
        Format format = isOneRow ? Format.F32 : Format.F16;
        try (ByteArray blocks = randomBlocks(device, (long) n * k / type.blockLength());
                Operand x = Operand.random(device, format, 1, m, k);
                Operand out = Operand.random(device, format, 3, m, n)) {
            QuantizedMatrix weights = QuantizedMatrix.of(type, blocks, n, k);
            Runnable launch = () -> Matrices.multiply(device, x.tensor(), weights.transposed(), out.tensor());
            launch.run();
            check(device, weights, x, out);
            double ours = LibraryBenchmark.time(device, launch);
            Row row = isOneRow ? besideMemory(work, device, blocks, ours) : besideHalves(work, device, x, out, ours);
            boolean hasTarget = type != Quantization.Q6_K && (isOneRow || driver != GpuDriver.WGPU);
            return hasTarget ? row : row.withoutTarget();
        }
    }

    /** Random bits, but for the halves that scale each block, which keep the weights below one. */
    private ByteArray randomBlocks(Device device, long count) {
        ByteArray blocks = device.uninitializedBytes(count * type.blockBytes());
        IntArray words = blocks.asInts();
        int pairs = type.blockBytes() / Short.BYTES;
        int firstScale = type == Quantization.Q6_K ? pairs - 1 : 0;
        int lastScale = type == Quantization.Q4_K ? 1 : firstScale;
        float unit =
                Map.of(Quantization.Q4_0, 0x1p-5f, Quantization.Q8_0, 0x1p-9f).getOrDefault(type, 0x1p-14f);
        device.forEach(words.length(), i -> {
            int word = 0;
            for (int pair = 0; pair < 2; pair++) {
                float random = RandomFloats.Y.at(2 * i + pair);
                int place = (2 * i + pair) % pairs;
                int bits = place >= firstScale && place <= lastScale
                        ? Float.floatToFloat16(random * unit)
                        : (int) (random * 0x1p13f);
                word |= (bits & 0xFFFF) << (pair * Short.SIZE);
            }
            words.set(i, word);
        });
        return blocks;
    }

    private static void check(Device device, QuantizedMatrix weights, Operand x, Operand out) {
        int n = weights.rows();
        int k = weights.columns();
        out.check(
                SAMPLES,
                index -> {
                    try (FloatArray decoded = device.uninitializedFloats(k)) {
                        int row = index % n;
                        device.forEach(k, i -> decoded.set(i, weights.get(0, row, i)));
                        float[] values = decoded.toArray();
                        return IntStream.range(0, k)
                                .mapToDouble(i -> x.at(index / n * k + i) * values[i])
                                .sum();
                    }
                },
                Math.sqrt(k) * Math.max(x.format().roundoff, 1e-6));
    }

    private Row besideMemory(String work, Device device, ByteArray blocks, double ours) {
        try (IntArray total = device.ints(1)) {
            IntArray words = blocks.asInts();
            double peer = LibraryBenchmark.time(device, () -> Reduce.sum(device, words, total));
            double target = switch (driver) {
                case CUDA -> 0.8;
                case VULKAN -> 0.75;
                case WGPU -> 0.5;
            };
            return Row.ofBandwidth(work, blocks.longLength(), ours, "Reduce.sum", OptionalDouble.of(peer), target);
        }
    }

    private static Row besideHalves(String work, Device device, Operand x, Operand out, double ours) {
        int k = x.tensor().layout().size(1);
        double operations = 2.0 * k * out.tensor().layout().elementCount();
        try (Operand halves =
                Operand.random(device, Format.F16, 2, out.tensor().layout().size(1), k)) {
            double peer = LibraryBenchmark.time(
                    device,
                    () -> Matrices.multiply(device, x.tensor(), halves.tensor().transposed(0, 1), out.tensor()));
            return Row.ofSpeed(
                    work,
                    seconds -> LibraryBenchmark.teraflops(operations, seconds),
                    ours,
                    "halves",
                    OptionalDouble.of(peer),
                    0.7);
        }
    }
}
