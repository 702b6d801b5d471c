package dev.sugarcube.routines.tiles;

import dev.sugarcube.Item;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.routines.tiles.common.Formats;
import dev.sugarcube.routines.tiles.common.SumArrays;
import dev.sugarcube.routines.tiles.common.TileHardware;
import java.util.Objects;

/** Multiplies two tensors of rank two into a new shared array. Their shapes fit, and their types do. */
public final class TensorProducts {
    private TensorProducts() {}

    /** Returns an array of what the tensors are summed in. */
    public static Object multiply(Item item, Tensor<?> a, Tensor<?> b, int capacity) {
        MatrixFormat summed = formatOf(a).sums();
        boolean hasEngine = TileHardware.units() == MatrixUnits.Kind.CPU;
        Layout left = a.layout();
        Layout right = b.layout();
        TileHardware.agree(left.offset(), right.offset(), left.size(1));
        TileHardware.agree(left.size(0), right.size(1), left.stride(0));
        TileHardware.agree(left.stride(1), right.stride(0), right.stride(1));
        Object sums;
        if (hasEngine) {
            sums = SumArrays.shared(item, summed, capacity);
            noteRead(a);
            noteRead(b);
            TileHardware.barrier(item);
            if (item.localIndex() == 0) {
                TileHardware.multiplyBlocks(
                        sums,
                        a.array(),
                        b.array(),
                        formatOf(a).code(),
                        left.offset(),
                        left.stride(0),
                        left.stride(1),
                        formatOf(b).code(),
                        right.offset(),
                        right.stride(0),
                        right.stride(1),
                        left.size(0),
                        right.size(1),
                        left.size(1),
                        false);
            }
        } else {
            sums = summed == MatrixFormat.DOUBLE
                    ? item.sharedDoubles(capacity)
                    : summed == MatrixFormat.INT ? item.sharedInts(capacity) : item.sharedFloats(capacity);
            for (int i = item.localIndex(); i < left.size(0) * right.size(1); i += item.groupSize()) {
                sum(a.at(i / right.size(1)), b.transposed(0, 1).at(i % right.size(1)), sums, i);
            }
        }
        TileHardware.barrier(item);
        return sums;
    }

    private static void sum(Tensor<?> row, Tensor<?> column, Object sums, int index) {
        int depth = row.layout().size(0);
        if (sums instanceof double[] doubles) {
            double sum = 0;
            for (int k = 0; k < depth; k++) {
                sum += row.at(k).getDouble() * column.at(k).getDouble();
            }
            doubles[index] = sum;
        } else if (sums instanceof int[] ints) {
            int sum = 0;
            for (int k = 0; k < depth; k++) {
                sum += row.at(k).getInt() * column.at(k).getInt();
            }
            ints[index] = sum;
        } else {
            float sum = 0;
            for (int k = 0; k < depth; k++) {
                sum += row.at(k).getFloat() * column.at(k).getFloat();
            }
            ((float[]) sums)[index] = sum;
        }
    }

    private static MatrixFormat formatOf(Tensor<?> tensor) {
        return Objects.requireNonNull(Formats.of(tensor.array()));
    }

    /** The whole tensor is the first tile of its matrix. */
    private static void noteRead(Tensor<?> tensor) {
        Layout layout = tensor.layout();
        int any = Integer.MAX_VALUE;
        TileHardware.readTile(
                tensor.array(),
                0,
                layout.offset(),
                0,
                any,
                layout.size(0),
                layout.stride(0),
                0,
                any,
                layout.size(1),
                layout.stride(1));
    }
}
