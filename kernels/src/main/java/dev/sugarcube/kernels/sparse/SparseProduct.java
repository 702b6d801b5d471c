package dev.sugarcube.kernels.sparse;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.util.function.IntUnaryOperator;

/**
 * A sparse matrix times a dense one, in three launches: one cuts the {@link MergePath}, one sums each chunk, and one joins
 * the parts of the rows that cross from chunk to chunk. The order of all sums is fixed.
 *
 * @param heads for each chunk and column, the chunk's part of the first row that ends in it
 * @param tails likewise, its part of the row that goes on after it
 */
public record SparseProduct<T extends Number>(
        RealType<T> type, MergePath path, BadIndices bad, Dense b, Dense out, DeviceArray heads, DeviceArray tails) {
    /** One item adds up to so many parts of a row. More are shared among its subgroup. */
    private static final int FEW_PARTS = 16;

    /** How the chunks are summed. */
    interface Plan {
        /** The length of a chunk. */
        int steps();

        <T extends Number> void sumChunks(Launcher on, SparseProduct<T> product);
    }

    public static void run(Launcher on, Csr a, Tensor<?> b, Tensor<?> out) {
        if (out.layout().elementCount() == 0) {
            return;
        }
        Dense factor = Dense.of(b);
        Plan plan;
        if (on.device().info().runsInJvm()) {
            plan = CpuChunks.plan(a, factor);
        } else {
            plan = VectorTiles.suits(a, factor) ? VectorTiles.plan(on) : ColumnWalks.plan(a, factor);
        }
        RealType<?> type = a.values() instanceof DoubleArray ? ElementType.doubles() : ElementType.floats();
        run(on.overwriting(out).unchecked(), type, plan, a, factor, Dense.of(out));
    }

    private static <T extends Number> void run(Launcher on, RealType<T> type, Plan plan, Csr a, Dense b, Dense out) {
        int chunks = (int) Math.ceilDiv(MergePath.lengthOf(a), plan.steps());
        int parts = chunks * b.columns();
        try (Scratch scratch = new Scratch(on)) {
            MergePath path = new MergePath(a, plan.steps(), chunks, scratch.ints(2L * (chunks + 1)));
            BadIndices bad = new BadIndices(a, scratch.ints(BadIndices.LENGTH));
            on.forEach(chunks + 1, chunk -> {
                path.findCorner(chunk);
                if (chunk == 0) {
                    bad.clear();
                }
            });
            var product = new SparseProduct<>(
                    type, path, bad, b, out, scratch.array(type, parts), scratch.array(type, parts));
            // Only the path shows that each element has one writer.
            plan.sumChunks(on.allowRaces(), product);
            on.allowRaces().launch(Grid.covering(parts, GroupSizes.usual(on)), product::join);
        }
    }

    Csr a() {
        return path.matrix();
    }

    /** Stores a chunk's sum for one of the rows from its {@code firstRow} to its {@code endRow}, inclusive. */
    void store(int number, MergePath.Chunk chunk, int row, int column, T sum) {
        if (row == chunk.endRow()) {
            type.set(tails, number * b.columns() + column, sum);
        } else if (row == chunk.firstRow()) {
            type.set(heads, number * b.columns() + column, sum);
        } else {
            out.set(row, column, sum);
        }
    }

    /** Where a chunk's part of such a row ends. This checks the rows that end in the chunk. */
    int endOf(MergePath.Chunk chunk, int row) {
        return endOf(chunk, row, a().rowStarts().get(row), a().endOrLast(row));
    }

    /** The same, given the whole row's bounds. */
    int endOf(MergePath.Chunk chunk, int row, int start, int end) {
        if (row == chunk.endRow()) {
            return chunk.endEntry();
        }
        bad.checkRow(row, start, end);
        return chunk.clamp(end);
    }

    /** Adds an entry's products with some columns of the dense matrix to their sums. */
    void add(int entry, Cells<T> sums, IntUnaryOperator columnOfSum) {
        int index = a().columnIndices().get(entry);
        T value = type.load(a().values(), entry);
        if (!a().hasColumn(index)) {
            bad.noteEntry(entry);
            return;
        }
        for (@Unroll int i = 0; i < sums.length(); i++) {
            sums.set(i, type.plus(sums.get(i), type.times(value, b.get(type, index, columnOfSum.applyAsInt(i)))));
        }
    }

    private void join(Item item) {
        int columns = b.columns();
        int own = Math.min(item.globalIndex(), heads.length() - 1);
        int number = own / columns;
        MergePath.Chunk chunk = path.chunk(number);
        int row = chunk.firstRow();
        boolean endsRow = own == item.globalIndex() && row < chunk.endRow();
        int earlier = endsRow ? number - path.firstChunkOf(row, number) : 0;

        T sum = sumOfTails(own, earlier <= FEW_PARTS ? earlier : 0, 0, 1);
        Subgroup subgroup = item.subgroup();
        for (int waiting = subgroup.ballot(earlier > FEW_PARTS); waiting != 0; waiting &= waiting - 1) {
            int lane = Integer.numberOfTrailingZeros(waiting);
            T share = sumOfTails(
                    subgroup.broadcast(own, lane), subgroup.broadcast(earlier, lane), subgroup.lane(), subgroup.size());
            sum = type.select(lane == subgroup.lane(), Monoid.sum(type).acrossTeam(item, subgroup.size(), share), sum);
        }
        if (endsRow) {
            out.set(row, own % columns, type.plus(sum, type.get(heads, own)));
        }
        if (item.globalIndex() == 0) {
            bad.throwIfAny();
        }
    }

    /** Sums a share of the tails that come before a head in its column. */
    private T sumOfTails(int head, int count, int first, int stride) {
        T sum = type.zero();
        for (int back = first; back < count; back += stride) {
            sum = type.plus(sum, type.get(tails, head - (back + 1) * b.columns()));
        }
        return sum;
    }
}
