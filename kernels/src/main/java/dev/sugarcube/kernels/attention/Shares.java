package dev.sugarcube.kernels.attention;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.attention.heads.Cache;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Scratch;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What several groups find, each in its share of a query's keys, for a second launch to merge. A line is a query of one of all
 * the heads.
 *
 * @param records for each line and part the weighted sums of the values, the highest score and the total weight
 * @param keyCounts for each line how many keys its sequence has, if a parameter says that. The merge would else read it,
 *     and each launch that reads one waits for its upload.
 */
record Shares(
        Heads heads,
        @Comptime int size,
        int parts,
        FloatArray records,
        @Nullable IntArray keyCounts) {
    /** So many records are loaded at once. */
    private static final int BURST = 8;

    private static final int MAX_SLICES = 8;

    /** @param isLengthChecked whether the first launch reports a bad length, and says how many keys each line has */
    static Shares of(Scratch scratch, Heads heads, int parts, boolean isLengthChecked) {
        int size = heads.values().columns();
        return new Shares(
                heads,
                size,
                parts,
                scratch.floats((long) heads.lines() * parts * pitch(size)),
                heads.cache().lengths() instanceof Cache.OfAll && isLengthChecked ? scratch.ints(heads.lines()) : null);
    }

    /** A record's length, with padding that keeps the next as aligned as the sums. */
    static int pitch(int size) {
        return size + 4;
    }

    int start(int line, int part) {
        return (line * parts + part) * pitch(size);
    }

    /** One feature's weighted sum and the total weight, both relative to the highest score. */
    record Merged(float sum, float highest, float total) {
        /** Hands on one column of a record, and with the first its other numbers, each with its index. */
        void write(int size, int column, ObjIntConsumer<Float> sink) {
            sink.accept(sum, column);
            if (column == 0) {
                sink.accept(highest, size);
                sink.accept(total, size + 1);
            }
        }

        static Merged of(IntFunction<Float> records, int count, int size, int column) {
            float highest = Scores.LOWEST;
            float sum = 0;
            float total = 0;
            for (int first = 0; first < count; first += BURST) {
                float[] sums = new float[BURST];
                float[] scores = new float[BURST];
                float[] totals = new float[BURST];
                float before = highest;
                for (@Unroll int i = 0; i < BURST; i++) {
                    int start = Math.min(first + i, count - 1) * pitch(size);
                    sums[i] = records.apply(start + column);
                    scores[i] = records.apply(start + size);
                    totals[i] = records.apply(start + size + 1);
                    highest = Scores.higher(highest, scores[i]);
                }
                float shrink = FloatMath.exp(before - highest);
                sum *= shrink;
                total *= shrink;
                for (@Unroll int i = 0; i < BURST; i++) {
                    float weight = Scores.weight(scores[i], highest, first + i < count);
                    sum = Math.fma(weight, sums[i], sum);
                    total = Math.fma(weight, totals[i], total);
                }
            }
            return new Merged(sum, highest, total);
        }
    }

    /** Writes one column of a record. */
    void keep(int line, int part, int column, Merged merged, int keyCount) {
        int first = start(line, part);
        merged.write(size, column, (value, index) -> records.set(first + index, value));
        if (keyCounts != null && part == 0 && column == 0) {
            keyCounts.set(line, keyCount);
        }
    }

    void merge(Launcher on) {
        on.fastMath().launch(Grid.of(heads.lines(), mergingItems(on)), item -> {
            mergeLine(item);
            if (keyCounts == null) {
                heads.requireLength(item.groupIndex() / heads.queries().rows());
            }
        });
    }

    /** Where the lines alone occupy most multiprocessors, a larger group only takes longer. */
    private int mergingItems(Launcher on) {
        if (parts > BURST) {
            return Math.min(2 * GroupSizes.usual(on), GroupSizes.largest(on));
        }
        DeviceInfo info = on.device().info();
        return heads.lines() > GroupSizes.units(info) / 2 ? info.subgroupSize() : GroupSizes.usual(on) / 2;
    }

    private void mergeLine(Item item) {
        int line = item.groupIndex();
        int query = line % heads.queries().rows();
        int head = line / heads.queries().rows();
        Sight sight = keyCounts == null
                ? heads.sight(head)
                : new Sight(
                        heads,
                        heads.counts().batchOf(head),
                        heads.counts().withinBatch(head),
                        Math.min(keyCounts.get(line), heads.capacity()));
        // The clamp changes nothing, but proves the index.
        storeInSlices(
                item,
                sight,
                size,
                head,
                query,
                index -> records.get(Math.min(start(line, 0) + index, records.length() - 1)),
                parts,
                slices(item.groupSize(), size));
    }

    /** Into how many slices a group cuts the records. Each burst of loads is a wait, which these share. */
    private static int slices(int groupSize, int size) {
        return Math.max(Math.min(groupSize / size, MAX_SLICES), 1);
    }

    /** The same for records in shared memory, which are quick to load. So only many are cut, into one burst each. */
    static int slicesOfShared(int groupSize, int size, int records) {
        return records > 2 * BURST ? Math.min(slices(groupSize, size), records / BURST) : 1;
    }

    /** Like {@link #store}, but it first merges each slice of the records into one of a shared array's. */
    static void storeInSlices(
            Item item, Sight sight, int size, int head, int query, IntFunction<Float> records, int count, int slices) {
        if (slices == 1) {
            store(item, sight, size, head, query, records, count);
            return;
        }
        float[] gathered = item.sharedFloats(slices * pitch(size));
        int each = (count + slices - 1) / slices;
        for (int place = item.localIndex(); place < slices * size; place += item.groupSize()) {
            int slice = place / size;
            int skipped = Math.min(slice * each, count - 1) * pitch(size);
            Merged.of(index -> records.apply(skipped + index), Math.min(each, count - slice * each), size, place % size)
                    .write(size, place % size, (value, index) -> gathered[slice * pitch(size) + index] = value);
        }
        item.barrier();
        store(item, sight, size, head, query, index -> gathered[index], slices);
    }

    /** A whole group merges the records of a query, and stores its output. */
    private static void store(
            Item item, Sight sight, int size, int head, int query, IntFunction<Float> records, int count) {
        Heads heads = sight.heads();
        Subgroup subgroup = item.subgroup();
        IntFunction<Float> averages = column -> {
            Merged merged = Merged.of(records, count, size, column);
            return merged.sum() * Scores.shareOf(merged.total(), merged.highest());
        };
        boolean isSound = true;
        for (int column = item.localIndex(); column < size; column += item.groupSize()) {
            float value = averages.apply(column);
            heads.store(head, query, column, value);
            isSound &= Scores.isInRange(value);
        }
        if (heads.logSumExp() != null && item.localIndex() == 0) {
            Merged merged = Merged.of(records, count, size, 0);
            heads.storeLogSumExp(head, query, Scores.logSumExp(merged.total(), merged.highest()));
        }
        // A launch of its own would slow each step of a decoder. In the loop above, a driver would hoist its setup.
        if (subgroup.any(!isSound)) {
            for (int left = subgroup.index() * subgroup.size(); left < size; left += item.groupSize()) {
                int column = Math.min(left + subgroup.lane(), size - 1);
                boolean isWanted = left + subgroup.lane() < size && !Scores.isInRange(averages.apply(column));
                new FallbackAttention(sight, subgroup, head, query).replace(column, isWanted);
            }
        }
    }
}
