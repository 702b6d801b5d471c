package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Layout;
import dev.sugarcube.compiler.analysis.StridedSet;
import dev.sugarcube.compiler.ir.abi.TensorMap;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import org.jspecify.annotations.Nullable;

/** A batch of matrices in a device array, which the host has found to fit it. */
public final class Source extends MatrixBatch {
    /** An axis of the batch, with those that vary more slowly. */
    private record Batch(int size, int stride, @Nullable Batch outer) {
        int offsetOf(int matrix) {
            return outer == null ? matrix * stride : matrix % size * stride + outer.offsetOf(matrix / size);
        }
    }

    public final DeviceArray array;
    public final int offset;
    public final int lineStride;

    /** How many chunks from the offset on a matrix may start at. */
    public final int planes;

    /** Whether every line is made of whole chunks at aligned addresses. */
    @Comptime
    public final boolean isAligned;

    /** Whether two positions may share an element. */
    @Comptime
    final boolean repeatsElements;

    private final int elementStride;
    private final Batch batch;
    private final long address;
    private final Layout layout;

    /** The layout has two axes or more, and the address is that of the array, or equal to it modulo 16. */
    public Source(DeviceArray array, long address, Layout layout, MatrixFormat format) {
        int rowAxis = layout.rank() - 2;
        int columnAxis = rowAxis + 1;
        boolean isColumnMajor =
                layout.stride(rowAxis) == 1 && (layout.stride(columnAxis) != 1 || layout.size(columnAxis) == 1);
        int across = isColumnMajor ? columnAxis : rowAxis;
        int along = isColumnMajor ? rowAxis : columnAxis;
        super(format, countOf(layout), layout.size(across), layout.size(along), isColumnMajor);
        this.array = array;
        this.address = address;
        this.layout = layout;
        this.offset = layout.offset();
        this.lineStride = lines == 1 ? width : layout.stride(across);
        this.elementStride = layout.stride(along);

        boolean isEmpty = layout.elementCount() == 0;
        Batch axes = null;
        int reach = 0;
        int distances = width | lineStride;
        for (int axis = 0; axis < rowAxis && !isEmpty; axis++) {
            int size = layout.size(axis);
            int stride = layout.stride(axis);
            if (size > 1) {
                axes = axes != null && axes.stride() == (long) size * stride
                        ? new Batch(axes.size() * size, stride, axes.outer())
                        : new Batch(size, stride, axes);
                reach += (size - 1) * stride;
                distances |= stride;
            }
        }
        this.batch = axes != null ? axes : new Batch(1, 0, null);
        int chunk = TensorMap.PLANE_BYTES / format.bytes();
        this.planes = reach / chunk + 1;
        this.isAligned = !isEmpty
                && elementStride == 1
                && lineStride >= width
                && distances >= 0
                && distances % chunk == 0
                && (address + (long) offset * format.bytes()) % TensorMap.PLANE_BYTES == 0;
        this.repeatsElements = !isEmpty && !hasNestedStrides(layout) && repeatsElements(layout);
    }

    private static int countOf(Layout layout) {
        int count = layout.elementCount() == 0 ? 0 : 1;
        for (int axis = 0; axis < layout.rank() - 2; axis++) {
            count *= layout.size(axis);
        }
        return count;
    }

    /** Whether each stride steps over all the axes with smaller ones, as is usual. */
    private static boolean hasNestedStrides(Layout layout) {
        for (int axis = 0; axis < layout.rank(); axis++) {
            long reach = 0;
            for (int other = 0; other < layout.rank(); other++) {
                if (other != axis && Math.abs(layout.stride(other)) <= Math.abs(layout.stride(axis))) {
                    reach += (layout.size(other) - 1L) * Math.abs(layout.stride(other));
                }
            }
            if (layout.size(axis) > 1 && Math.abs(layout.stride(axis)) <= reach) {
                return false;
            }
        }
        return true;
    }

    /** Looks for a step along one axis that steps along the earlier ones can undo. */
    private static boolean repeatsElements(Layout layout) {
        StridedSet earlier = StridedSet.of(0);
        for (int axis = 0; axis < layout.rank(); axis++) {
            int last = layout.size(axis) - 1;
            if (earlier.mayMeet(StridedSet.multiples(layout.stride(axis), 1, last))) {
                return true;
            }
            earlier = earlier.plus(StridedSet.multiples(layout.stride(axis), -last, last));
        }
        return false;
    }

    @Override
    public boolean isAligned() {
        return isAligned;
    }

    @Override
    public Source transposed() {
        return new Source(array, address, layout.transposed(layout.rank() - 2, layout.rank() - 1), format());
    }

    @Override
    protected int offsetOf(int matrix) {
        return batch.offsetOf(matrix);
    }

    @Override
    protected Place note(Place place, int tileRows, int tileColumns, boolean writes) {
        int origin = offset + batch.offsetOf(Math.max(Math.min(place.matrix(), count - 1), 0));
        int across = isColumnMajor ? place.column() : place.row();
        int along = isColumnMajor ? place.row() : place.column();
        int tileLines = isColumnMajor ? tileColumns : tileRows;
        int tileWidth = isColumnMajor ? tileRows : tileColumns;
        int step = isAligned ? 1 : elementStride;
        if (writes) {
            TileHardware.writeTile(
                    array, this, origin, across, tileLines, lines, lineStride, along, tileWidth, width, step);
        } else {
            TileHardware.readTile(
                    array, this, origin, across, tileLines, lines, lineStride, along, tileWidth, width, step);
        }
        return place;
    }

    /** The window of a tile that is read. */
    public Window read(Place place, int tileRows, int tileColumns) {
        return windowAt(note(place, tileRows, tileColumns, false), tileRows, tileColumns);
    }

    /** A part of the bits of an element. */
    public int loadOrZero(Window window, int line, int element, int part) {
        return has(window, line, element) ? PackedElements.load(array, indexOf(window, line, element), part) : 0;
    }

    /** The index in the array of an element that the window {@linkplain #has has}. */
    public int indexOf(Window window, int line, int element) {
        int step = isAligned ? 1 : elementStride;
        int corner = offset + window.matrixOffset() + window.firstLine() * lineStride + window.firstElement() * step;
        return corner + (line * lineStride + element * step);
    }
}
