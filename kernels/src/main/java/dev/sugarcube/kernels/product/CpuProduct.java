package dev.sugarcube.kernels.product;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.SharedProduct;
import dev.sugarcube.Tensor;

/**
 * A product on a CPU. Each group is one item, which computes a block of the output that its core's cache holds, and
 * finishes it there.
 */
record CpuProduct<T extends Number>(
        Product<T> product,
        Tensor<?> a,
        Tensor<?> b,
        CpuBlocks blocks,
        @Comptime int capacity) implements GridKernel {
    /** Shorter rows would not fill the vectors. Without the Vector API, HotSpot does a part of each row without them. */
    private static final int MIN_COLUMNS =
            ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent() ? 24 : 48;

    /** Rows of this length are worth storing across, if the output lies the other way. */
    private static final int LONG_ROW = 128;

    private static final int BLOCK_BYTES = 256 << 10;

    /** A small product need not set up the memory of a large one. */
    private static final int SMALL_CAPACITY = 1 << 12;

    /** Enough blocks for cores of unequal speed to end together. */
    private static final int BLOCKS_PER_CORE = 2;

    /** The least depth of a part, where long sums are split among the cores. */
    private static final int MIN_PART = 1 << 13;

    /** Fewer do not pay for the further launch. */
    private static final int MIN_PARTS = 4;

    static <T extends Number> void run(Launcher on, Product<T> given) {
        Product<T> stored = given.out().isRowMajor() ? given : given.transposed();
        Product<T> product =
                stored.columns() < LONG_ROW && stored.rows() > 2 * stored.columns() ? stored.transposed() : stored;
        int cores = on.device().info().computeUnits().orElse(1);
        if (product.columns() < MIN_COLUMNS) {
            // Parts also keep the terms of a long sum from drowning in its rounding.
            int parts = Math.min(product.depth() / (MIN_PART / 4), (int) Math.sqrt(product.depth()));
            SplitProduct.run(on, product, parts < MIN_PARTS ? 1 : parts, TinyProduct::run);
            return;
        }
        long blocks = product.tiles(LONG_ROW, LONG_ROW);
        int parts = blocks >= cores ? 1 : Math.min(2 * BLOCKS_PER_CORE * cores, product.depth() / MIN_PART);
        SplitProduct.run(on, product, parts < MIN_PARTS ? 1 : parts, CpuProduct::launch);
    }

    private static <T extends Number> void launch(Launcher on, Product<T> product) {
        DeviceInfo info = on.device().info();
        int most = Math.min(BLOCK_BYTES, info.maxSharedBytes()) / product.type().bytes();
        CpuBlocks blocks = CpuBlocks.of(product, most, info.computeUnits().orElse(1));
        int capacity = blocks.height() * blocks.width() <= SMALL_CAPACITY ? SMALL_CAPACITY : most;
        on.launch(
                Grid.of(product.batches() * blocks.down() * blocks.across(), 1),
                new CpuProduct<>(
                        product, tensorOf(product, product.a()), tensorOf(product, product.b()), blocks, capacity));
    }

    private static Tensor<?> tensorOf(Product<?> product, Matrix matrix) {
        return Tensor.of(matrix.array(), matrix.layout(product.outerCount(), product.innerCount()));
    }

    @Override
    public void run(Item item) {
        int index = item.groupIndex();
        int batch = index / blocks.across() / blocks.down();
        int top = index / blocks.across() % blocks.down() * blocks.height();
        int left = index % blocks.across() * blocks.width();
        int rows = Math.min(blocks.height(), product.rows() - top);
        int columns = Math.min(blocks.width(), product.columns() - left);
        SharedProduct sums = SharedProduct.of(
                item,
                termsOf(a, batch, 1).slice(0, top, rows),
                termsOf(b, batch, 0).slice(1, left, columns),
                capacity);
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                product.store(elementOf(sums, row, column), batch, top + row, left + column);
            }
        }
    }

    private T elementOf(SharedProduct sums, int row, int column) {
        if (a.array() instanceof ByteArray) {
            return product.type().cast(sums.getInt(row, column));
        }
        return a.array() instanceof DoubleArray
                ? product.type().cast(sums.getDouble(row, column))
                : product.type().cast(sums.getFloat(row, column));
    }

    /** What a factor gives to one matrix of the output. The axis is the summed one. */
    private Tensor<?> termsOf(Tensor<?> tensor, int batch, int axis) {
        Tensor<?> matrix = matrixOf(tensor, product.factorsOf(batch));
        return product.parts() == null ? matrix : matrix.slice(axis, product.firstTerm(batch), product.depth(batch));
    }

    private Tensor<?> matrixOf(Tensor<?> tensor, int batch) {
        return tensor.at(
                Math.min(batch / product.innerCount(), tensor.layout().size(0) - 1),
                Math.min(batch % product.innerCount(), tensor.layout().size(1) - 1));
    }
}
