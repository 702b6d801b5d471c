package dev.sugarcube.kernels.transpose;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Places;
import dev.sugarcube.kernels.common.Size;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Transposes on a CPU. A large matrix goes tile by tile through a buffer, so that memory is read and written only in long
 * runs. Turned directly, a column whose stride is a power of two would fall into one set of each cache.
 */
record CpuTranspose(Side in, Side out, int rows, int columns) {
    /**
     * One of the tensors, along the input's rows and columns.
     *
     * @param isDense whether the stride along its own last axis is 1
     */
    private record Side(
            DeviceArray array,
            Places starts,
            int rowStride,
            int columnStride,
            @Comptime boolean isDense) {
        static Side of(Tensor<?> tensor, int rowAxis, int columnAxis) {
            Layout layout = tensor.layout();
            int last = layout.rank() - 1;
            return new Side(
                    tensor.array(),
                    Places.of(layout, axis -> axis < last - 1),
                    layout.stride(rowAxis),
                    layout.stride(columnAxis),
                    layout.stride(last) == 1);
        }

        int index(int matrix, int row, int column) {
            return starts.index(matrix) + row * rowStride + column * columnStride;
        }
    }

    private static final int SIDE = 128;

    /** The padding spreads a column of the buffer over the cache's sets. */
    private static final int PITCH = SIDE + 16;

    /** So many columns are written side by side. More may not fit one set of the cache. */
    private static final int MAX_THIN = 8;

    private static final int MAX_NARROW = 64;

    /** So many elements of a narrow matrix stay in the first cache while their columns are visited. */
    private static final int BAND = 1 << 12;

    private static final int TILES_PER_BUFFER = 2;
    private static final int THIN_STRETCH = 1 << 11;

    static void copy(Launcher on, Tensor<?> in, Tensor<?> out) {
        Layout layout = in.layout();
        int last = layout.rank() - 1;
        if (layout.elementCount() > 0) {
            new CpuTranspose(
                            Side.of(in, last - 1, last),
                            Side.of(out, last, last - 1),
                            layout.size(last - 1),
                            layout.size(last))
                    .run(on);
        }
    }

    private void run(Launcher on) {
        int matrices = in.starts.count();
        Size height = sizeOf(rows);
        Size width = sizeOf(columns);
        if (width.isConstant()) {
            inStrips(on, new Stretches(rows, THIN_STRETCH), width, height);
        } else if (height.isConstant()) {
            new CpuTranspose(swapped(in), swapped(out), columns, rows)
                    .inStrips(on, new Stretches(columns, THIN_STRETCH), height, width);
        } else if (columns <= MAX_NARROW && columns <= rows) {
            inBands(on);
        } else if (rows <= MAX_NARROW) {
            new CpuTranspose(swapped(in), swapped(out), columns, rows).inBands(on);
        } else {
            Stretches down = new Stretches(rows, SIDE);
            Stretches across = new Stretches(columns, SIDE);
            Stretches tiles = Stretches.forThreads(on, matrices * down.count() * across.count(), TILES_PER_BUFFER);
            on.launch(Grid.of(tiles.count(), 1), item -> copyTiles(item, tiles, down, across));
        }
    }

    private static Size sizeOf(int length) {
        return length <= MAX_THIN ? Size.of(length) : Size.variable(length);
    }

    private static Side swapped(Side side) {
        return new Side(side.array, side.starts, side.columnStride, side.rowStride, side.isDense);
    }

    /** For a few columns. */
    private void inStrips(Launcher on, Stretches strips, Size width, Size height) {
        Size inStep = Size.of(in.rowStride);
        Size outStep = Size.of(out.rowStride);
        if (height.isConstant()) {
            on.forEach(in.starts.count(), matrix -> copyStrip(matrix, 0, height.get(), width, inStep, outStep));
        } else {
            on.forEach(
                    in.starts.count(),
                    strips.count(),
                    (matrix, strip) ->
                            copyStrip(matrix, strips.start(strip), strips.length(strip), width, inStep, outStep));
        }
    }

    private void copyStrip(int matrix, int top, int height, Size width, Size inStep, Size outStep) {
        int from = in.index(matrix, top, 0);
        int to = out.index(matrix, top, 0);
        for (int row = 0; row < height; row++) {
            for (@Unroll int column = 0; column < width.get(); column++) {
                move(
                        from + column * in.columnStride + row * inStep.get(),
                        to + column * out.columnStride + row * outStep.get());
            }
        }
    }

    /** For columns that are too many for a strip, and too few for tiles. */
    private void inBands(Launcher on) {
        Stretches bands = new Stretches(rows, BAND / columns);
        Size inStep = sizeOf(in.rowStride);
        Size outStep = sizeOf(out.rowStride);
        on.forEach(in.starts.count() * bands.count(), n -> {
            int matrix = n / bands.count();
            int band = n % bands.count();
            for (int column = 0; column < columns; column++) {
                int from = in.index(matrix, bands.start(band), column);
                int to = out.index(matrix, bands.start(band), column);
                for (int row = 0; row < bands.length(band); row++) {
                    move(from + row * inStep.get(), to + row * outStep.get());
                }
            }
        });
    }

    private void move(int from, int to) {
        ElementType.storeBits(out.array, to, ElementType.loadBits(in.array, from));
    }

    private void copyTiles(Item item, Stretches tiles, Stretches down, Stretches across) {
        Buffer buffer = Buffer.of(item, ElementType.of(in.array));
        int first = tiles.start(item.groupIndex());
        for (int tile = first; tile < first + tiles.length(item.groupIndex()); tile++) {
            int matrix = tile / across.count() / down.count();
            int tileRow = tile / across.count() % down.count();
            int tileColumn = tile % across.count();
            int height = down.length(tileRow);
            int width = across.length(tileColumn);
            int from = in.index(matrix, down.start(tileRow), across.start(tileColumn));
            int to = out.index(matrix, down.start(tileRow), across.start(tileColumn));
            for (int row = 0; row < height; row++) {
                int start = from + row * in.rowStride;
                for (int column = 0; column < width; column++) {
                    buffer.load(
                            row * PITCH + column, in.array, start + (in.isDense ? column : column * in.columnStride));
                }
            }
            for (int column = 0; column < width; column++) {
                int start = to + column * out.columnStride;
                for (int row = 0; row < height; row++) {
                    buffer.store(row * PITCH + column, out.array, start + (out.isDense ? row : row * out.rowStride));
                }
            }
        }
    }

    /** A tile's bits. */
    private interface Buffer {
        static Buffer of(Item item, ElementType<?> type) {
            return type.bytes() == Long.BYTES
                    ? new Longs(item.sharedLongs(SIDE * PITCH))
                    : new Ints(item.sharedInts(SIDE * PITCH));
        }

        void load(int cell, DeviceArray array, int index);

        void store(int cell, DeviceArray array, int index);
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Ints(int[] cells) implements Buffer {
        @Override
        public void load(int cell, DeviceArray array, int index) {
            cells[cell] = ElementType.loadBits(array, index).intValue();
        }

        @Override
        public void store(int cell, DeviceArray array, int index) {
            ElementType.storeBits(array, index, cells[cell]);
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Longs(long[] cells) implements Buffer {
        @Override
        public void load(int cell, DeviceArray array, int index) {
            cells[cell] = ElementType.loadBits(array, index).longValue();
        }

        @Override
        public void store(int cell, DeviceArray array, int index) {
            ElementType.storeBits(array, index, cells[cell]);
        }
    }
}
