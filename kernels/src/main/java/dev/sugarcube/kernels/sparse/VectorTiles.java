package dev.sugarcube.kernels.sparse;

import dev.sugarcube.Atomics;
import dev.sugarcube.Comptime;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;

/**
 * A GPU's product with one vector. A group reads a chunk's entries side by side, and puts their products in shared memory.
 * Then an item adds up each short row, and a subgroup each long one.
 */
record VectorTiles(@Comptime int groupSize, @Comptime int perItem) implements SparseProduct.Plan {
    /** With more, an item's loads no longer fit its registers at once. */
    private static final int PER_ITEM = 6;

    private static final int SHORT_ROW = 32;
    private static final int BANKS = 32;

    /** The loads have no branches, so each array must have an element to stand in for a bad index's. */
    static boolean suits(Csr a, Dense b) {
        return b.columns() == 1 && a.columns() > 0 && a.capacity() > 0;
    }

    static VectorTiles plan(Launcher on) {
        return new VectorTiles(GroupSizes.usual(on), PER_ITEM);
    }

    @Override
    public int steps() {
        return groupSize * perItem;
    }

    @Override
    public <T extends Number> void sumChunks(Launcher on, SparseProduct<T> product) {
        on.launch(Grid.of(product.path().chunks(), groupSize), item -> sumChunk(item, product));
    }

    private <T extends Number> void sumChunk(Item item, SparseProduct<T> product) {
        RealType<T> type = product.type();
        Cells<T> terms = type.shared(item, steps());
        int mostLongRows = steps() / SHORT_ROW;
        // Each long row's number, and then its bounds.
        int[] longRows = item.sharedInts(2 * mostLongRows);
        int[] longRowCount = item.sharedInts(1);
        MergePath.Chunk chunk = product.path().chunk(item.groupIndex());
        int rows = chunk.endRow() - chunk.firstRow();
        // The first row's bounds travel beside the entries.
        int row = chunk.firstRow() + Math.min(item.localIndex(), rows);
        int rowStart = product.a().rowStarts().get(row);
        int rowEnd = product.a().endOrLast(row);
        multiply(item, product, chunk, terms);
        item.barrier();

        Subgroup subgroup = item.subgroup();
        for (int own = item.localIndex(); Integer.compareUnsigned(own, rows) <= 0; own += groupSize) {
            if (own >= groupSize) {
                row = chunk.firstRow() + own;
                rowStart = product.a().rowStarts().get(row);
                rowEnd = product.a().endOrLast(row);
            }
            int start = chunk.clamp(rowStart) - chunk.firstEntry();
            int end = product.endOf(chunk, row, rowStart, rowEnd) - chunk.firstEntry();
            if (end - start <= SHORT_ROW) {
                product.store(item.groupIndex(), chunk, row, 0, sumShort(type, terms, start, end, subgroup.lane()));
            } else {
                // Only bad row starts can fill the list.
                int place = Math.min(Atomics.add(longRowCount, 0, 1), mostLongRows - 1);
                longRows[2 * place] = row;
                longRows[2 * place + 1] = start << Short.SIZE | end;
            }
        }
        item.barrier();

        int listed = Math.min(subgroup.broadcast(longRowCount[0], 0), mostLongRows);
        for (int next = subgroup.index(); next < listed; next += subgroup.count()) {
            int bounds = longRows[2 * next + 1];
            T sum = type.zero();
            for (int at = (bounds >> Short.SIZE) + subgroup.lane(); at < (char) bounds; at += subgroup.size()) {
                sum = type.plus(sum, terms.get(at));
            }
            sum = Monoid.sum(type).acrossTeam(item, subgroup.size(), sum);
            if (subgroup.lane() == 0) {
                product.store(item.groupIndex(), chunk, longRows[2 * next], 0, sum);
            }
        }
    }

    /** Items past the chunk's end repeat its last entry, so that no branch keeps the loads from overlapping. */
    private <T extends Number> void multiply(
            Item item, SparseProduct<T> product, MergePath.Chunk chunk, Cells<T> terms) {
        RealType<T> type = product.type();
        Csr a = product.a();
        int last = chunk.endEntry() - chunk.firstEntry() - 1;
        Registers<Integer> entries = Registers.generate(
                perItem,
                slot -> Math.max(chunk.firstEntry() + Math.min(item.localIndex() + slot * groupSize, last), 0));
        Registers<Integer> columns =
                Registers.generate(perItem, slot -> a.columnIndices().get(entries.get(slot)));
        Registers<T> values = Registers.generate(perItem, slot -> type.load(a.values(), entries.get(slot)));
        boolean allFit = true;
        for (@Unroll int slot = 0; slot < perItem; slot++) {
            boolean fits = a.hasColumn(columns.get(slot));
            T factor = product.b().get(type, fits ? columns.get(slot) : 0, 0);
            terms.set(item.localIndex() + slot * groupSize, type.times(values.get(slot), factor));
            allFit &= fits;
        }
        if (!allFit) {
            for (int at = item.localIndex(); at <= last; at += groupSize) {
                if (!a.hasColumn(a.columnIndices().get(chunk.firstEntry() + at))) {
                    product.bad().noteEntry(chunk.firstEntry() + at);
                }
            }
        }
    }

    /** Rows of an even length would meet in few banks, so each lane starts at another place in its row. */
    private static <T extends Number> T sumShort(RealType<T> type, Cells<T> terms, int start, int end, int lane) {
        int length = end - start;
        int at = start + ((length & 1) == 0 ? (lane * length) / BANKS : 0);
        T sum = type.zero();
        for (int done = 0; done < length; done++) {
            sum = type.plus(sum, terms.get(at));
            at = at + 1 == end ? start : at + 1;
        }
        return sum;
    }
}
