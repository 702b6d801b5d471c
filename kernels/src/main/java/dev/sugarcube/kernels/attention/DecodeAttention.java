package dev.sugarcube.kernels.attention;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Block;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Attention for a few queries, at the speed at which the keys and values can be read. A team of neighbouring items takes
 * one key at a time, and a group's teams take turns. If the queries are too few for a GPU, several groups share the keys
 * of each, and a second launch merges what they find.
 *
 * @param team how many items share a key
 * @param parts how many groups share a query
 * @param partial for each group its sums, its highest score and its total weight; null if there is one part
 * @param visibleKeys for each query how many keys it sees, or null likewise. The merge would else read the length, and each launch that reads a parameter waits for its upload.
 */
public record DecodeAttention(
        Heads heads,
        Row queries,
        Row keys,
        Row values,
        @Comptime int team,
        @Comptime int loads,
        int parts,
        @Nullable FloatArray partial,
        @Nullable IntArray visibleKeys)
        implements GridKernel {
    private static final RealType<Float> FLOAT = ElementType.floats();
    private static final int MAX_QUERIES = 4;
    /** Of a key or a value, an item keeps at most this many features. */
    private static final int MAX_FEATURES = 32;
    /** That many features of keys, and as many of values, are loaded before any is used. */
    private static final int LOADED_FEATURES = 32;

    private static final int MAX_SIZE = 256;
    private static final int MAX_TEAMS = 16;
    private static final int MAX_GROUP_SIZE = 256;
    /** A large GPU holds all of these at once, and they keep its memory busy. */
    private static final int BUSY_GROUPS = 512;

    private static final int MIN_PART_LENGTH = 256;
    private static final int MAX_PARTS = 64;

    /**
     * How a team shares a row: in runs, which go round its members.
     *
     * @param width the length of a run
     * @param isWide whether runs are whole, aligned and made of neighbours
     */
    record Row(
            Matrix matrix,
            @Comptime int size,
            @Comptime int width,
            @Comptime boolean isWide) {
        static Row of(Matrix matrix, int width) {
            return new Row(matrix, matrix.columns(), width, matrix.hasRunsOf(width));
        }

        int features(int team) {
            return (size + team * width - 1) / (team * width) * width;
        }

        int column(int team, int member, int feature) {
            return (feature / width * team + member) * width + feature % width;
        }

        /** Features past the last are zeros. */
        void load(int start, int row, int team, int member, Cells<Float> into) {
            int line = start + row * matrix.rowStride();
            for (@Unroll int i = 0; i < into.length(); i++) {
                int index = isWide
                        ? line + Math.min(column(team, member, i - i % width), size - width) + i % width
                        : line + Math.min(column(team, member, i), size - 1) * matrix.columnStride();
                into.set(i, FLOAT.load(matrix.array(), index));
            }
            for (@Unroll int i = 0; i < into.length(); i++) {
                if (column(team, team - 1, i) >= size && column(team, member, i) >= size) {
                    into.set(i, 0f);
                }
            }
        }
    }

    static boolean suits(DeviceInfo info, Heads heads) {
        int size = Math.max(heads.keys().columns(), heads.values().columns());
        return heads.queries().rows() <= MAX_QUERIES
                && heads.keys().columns() > 0
                && size <= Math.min(MAX_SIZE, MAX_FEATURES * info.subgroupSize())
                && MAX_TEAMS * (size + 2) * Float.BYTES <= info.maxSharedBytes()
                && (long) heads.count() * heads.queries().rows() * MAX_GROUP_SIZE <= Integer.MAX_VALUE;
    }

    static void run(Launcher on, Heads heads) {
        int lines = heads.count() * heads.queries().rows();
        int parts = Math.min(heads.keys().rows() / MIN_PART_LENGTH, BUSY_GROUPS / lines);
        run(on, heads, Math.clamp(parts, 1, MAX_PARTS));
    }

    public static void run(Launcher on, Heads heads, int parts) {
        DeviceInfo info = on.device().info();
        int lines = heads.count() * heads.queries().rows();
        int size = heads.values().columns();
        Row keys = Row.of(heads.keys(), 16 / heads.keys().elementBytes());
        Row values = Row.of(heads.values(), 16 / heads.values().elementBytes());
        int runs = Math.max(Math.ceilDiv(keys.size(), keys.width()), Math.ceilDiv(size, values.width()));
        int team = Math.min(Integer.highestOneBit(2 * runs - 1), info.subgroupSize());
        int loads = Math.clamp(LOADED_FEATURES / Math.max(keys.features(team), values.features(team)), 1, 4);
        int groupSize = Math.min(MAX_TEAMS * team, Math.min(MAX_GROUP_SIZE, info.maxGroupSize()));
        Row queries = Row.of(heads.queries(), keys.width());
        try (Scratch scratch = new Scratch(on)) {
            FloatArray partial = parts == 1 ? null : scratch.floats((long) lines * parts * (size + 2));
            IntArray visibleKeys = parts == 1 ? null : scratch.ints(lines);
            on.fastMath()
                    .launch(
                            Grid.of(lines * parts, groupSize),
                            new DecodeAttention(
                                    heads, queries, keys, values, team, loads, parts, partial, visibleKeys));
            if (partial != null && visibleKeys != null) {
                on.fastMath().launch(Grid.of(lines, GroupSizes.usual(on)), item -> {
                    int first = item.groupIndex() * parts * (size + 2);
                    store(
                            item,
                            heads,
                            size,
                            item.groupIndex(),
                            visibleKeys.get(item.groupIndex()),
                            index -> partial.get(first + index),
                            parts);
                });
            }
        }
    }

    /** One feature's weighted sum and the total weight, both relative to the highest score. */
    private record Merged(float sum, float highest, float total) {
        /** From records that each hold the sums, then the highest score, then the total. */
        static Merged of(IntFunction<Float> records, int count, int size, int column) {
            float highest = Scores.LOWEST;
            for (int i = 0; i < count; i++) {
                highest = Scores.higher(highest, records.apply(i * (size + 2) + size));
            }
            float sum = 0;
            float total = 0;
            for (int i = 0; i < count; i++) {
                float shrink = FloatMath.exp(records.apply(i * (size + 2) + size) - highest);
                sum = Math.fma(shrink, records.apply(i * (size + 2) + column), sum);
                total = Math.fma(shrink, records.apply(i * (size + 2) + size + 1), total);
            }
            return new Merged(sum, highest, total);
        }
    }

    /** Heads come first among the lines, so that those which share keys run together. */
    private static void store(
            Item item, Heads heads, int size, int line, int visible, IntFunction<Float> records, int count) {
        Subgroup subgroup = item.subgroup();
        int head = line % heads.count();
        int query = line / heads.count();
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
        // A launch of its own would slow each step of a decoder. In the loop above, a driver would hoist its setup.
        if (subgroup.any(!isSound)) {
            for (int left = subgroup.index() * subgroup.size(); left < size; left += item.groupSize()) {
                int column = Math.min(left + subgroup.lane(), size - 1);
                boolean isWanted = left + subgroup.lane() < size && !Scores.isInRange(averages.apply(column));
                new FallbackAttention(heads, subgroup, head, query, visible).replace(column, isWanted);
            }
        }
    }

    @Override
    public void run(Item item) {
        int lines = heads.count() * heads.queries().rows();
        int line = item.groupIndex() % lines;
        int part = item.groupIndex() / lines;
        int teams = item.groupSize() / team;
        int size = values.size();
        float[] records = item.sharedFloats(teams * (size + 2));
        attend(item, line, part, records);
        item.barrier();
        int visible = heads.visibleTo(line / heads.count());
        if (partial == null || visibleKeys == null) {
            store(item, heads, size, line, visible, index -> records[index], teams);
        } else {
            for (int column = item.localIndex(); column < size; column += item.groupSize()) {
                Merged merged = Merged.of(index -> records[index], teams, size, column);
                int first = (line * parts + part) * (size + 2);
                partial.set(first + column, merged.sum());
                if (column == 0) {
                    partial.set(first + size, merged.highest());
                    partial.set(first + size + 1, merged.total());
                }
            }
            if (part == 0 && item.localIndex() == 0) {
                visibleKeys.set(line, visible);
            }
        }
        heads.requireLength();
    }

    /** Leaves each team's record. */
    private void attend(Item item, int line, int part, float[] records) {
        int head = line % heads.count();
        int query = line / heads.count();
        int teams = item.groupSize() / team;
        int own = item.localIndex() / team;
        int member = item.localIndex() % team;
        int visible = heads.visibleTo(query);
        int keysStart = heads.sharedStart(heads.keys(), head);
        int valuesStart = heads.sharedStart(heads.values(), head);
        int keysOfPass = teams * loads;
        int passes = visible > 0 ? (visible - 1) / keysOfPass + 1 : 0;

        Cells<Float> asked = FLOAT.local(keys.features(team));
        queries.load(heads.start(heads.queries(), head), query, team, member, asked);
        Block<Float> fromKeys = new Block<>(FLOAT, loads, keys.features(team));
        Block<Float> fromValues = new Block<>(FLOAT, loads, values.features(team));
        Cells<Float> sums = FLOAT.local(values.features(team));
        float[] scores = new float[loads];
        float highest = Scores.LOWEST;
        float total = 0;
        for (int pass = part; pass < passes; pass += parts) {
            int first = pass * keysOfPass + own;
            for (@Unroll int load = 0; load < loads; load++) {
                // A hidden key repeats a visible one, since a weight of zero would not hide a NaN.
                int key = Math.max(Math.min(first + load * teams, visible - 1), 0);
                keys.load(keysStart, key, team, member, fromKeys.row(load));
                values.load(valuesStart, key, team, member, fromValues.row(load));
            }
            float before = highest;
            for (@Unroll int load = 0; load < loads; load++) {
                scores[load] = Scores.bounded(dot(item.subgroup(), asked, fromKeys.row(load)) * heads.scale());
                highest = Scores.higher(highest, scores[load]);
            }
            float shrink = FloatMath.exp(before - highest);
            total *= shrink;
            for (@Unroll int i = 0; i < sums.length(); i++) {
                sums.set(i, sums.get(i) * shrink);
            }
            for (@Unroll int load = 0; load < loads; load++) {
                float weight = Scores.weight(scores[load], highest, first + load * teams < visible);
                total += weight;
                sums.addScaled(weight, fromValues.row(load));
            }
        }

        int size = values.size();
        for (@Unroll int i = 0; i < sums.length(); i++) {
            int column = values.column(team, member, i);
            if (column < size) {
                records[own * (size + 2) + column] = sums.get(i);
            }
        }
        if (member == 0) {
            records[own * (size + 2) + size] = highest;
            records[own * (size + 2) + size + 1] = total;
        }
    }

    private float dot(Subgroup subgroup, Cells<Float> query, Cells<Float> key) {
        float sum = 0;
        for (@Unroll int i = 0; i < query.length(); i++) {
            sum = Math.fma(query.get(i), key.get(i), sum);
        }
        for (@Unroll int distance = 1; distance < team; distance *= 2) {
            sum += subgroup.shuffle(sum, subgroup.lane() ^ distance);
        }
        return sum;
    }
}
