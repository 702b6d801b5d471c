package dev.sugarcube.kernels.attention;

import dev.sugarcube.Comptime;
import dev.sugarcube.FloatMath;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Scores;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.product.Block;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.util.function.BinaryOperator;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Attention for a few queries, at the speed at which the keys and values can be read. A team of neighbouring items takes
 * one key at a time, and a group's teams take turns. If the queries are too few for a GPU, several groups share the keys
 * of each, and a second launch merges what they find.
 *
 * @param team how many items share a key
 * @param together how many heads that share their keys and values a group takes at once; a power of two, up to the team. They
 *     have one mask.
 * @param shares null if a group takes all keys of one query
 * @param skippedTile if not zero, other groups take all whole tiles of so many keys that every query sees, and all parts but the last
 */
record DecodeAttention(
        Heads heads,
        Row queries,
        Row keys,
        Row values,
        @Comptime int team,
        @Comptime int loads,
        @Comptime int together,
        Places places,
        @Nullable Shares shares,
        @Comptime int skippedTile)
        implements GridKernel {
    private static final RealType<Float> FLOAT = ElementType.floats();

    /** What an item loads at once. */
    static final int RUN_BYTES = 16;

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
        static Row of(Matrix matrix) {
            return of(matrix, RUN_BYTES / matrix.elementBytes());
        }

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
        void load(int line, int team, int member, Cells<Float> into) {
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

    /**
     * The axes along which the groups are numbered, from the fastest. The parts come last.
     *
     * @param bundles the sets of heads that a group takes at once, for one head of the keys
     * @param sharers the heads of the keys, in all batches
     */
    record Places(Divisor bundles, Divisor queries, Divisor sharers) {
        static Places of(Heads heads, int together) {
            return new Places(
                    Divisor.of(Math.ceilDiv(heads.sharing(), together)),
                    Divisor.of(heads.queries().rows()),
                    Divisor.of(heads.batches() * heads.keyHeads()));
        }
    }

    /** For each part. */
    int groups() {
        return DecodePlan.groups(heads, together);
    }

    private int firstKey(Sight sight, int query) {
        int skipped = skippedTile == 0 ? 0 : Math.max(sight.end(0), 0) / skippedTile * skippedTile;
        return heads.rules().hasWindow() ? Math.max(skipped, sight.first(query)) : skipped;
    }

    /** Groups that share keys are neighbours, and so run together. */
    @Override
    public void run(Item item) {
        heads.requireLength(runUnchecked(item));
    }

    /** A kernel with a check would not let its products on the matrix units overlap. Gives one of its heads. */
    int runUnchecked(Item item) {
        int line = places.bundles.quotient(item.groupIndex());
        int query = places.queries.remainder(line);
        int rest = places.queries.quotient(line);
        int part = shares == null ? 0 : Sight.clamp(places.sharers.quotient(rest), shares.parts());
        int firstHead = places.sharers.remainder(rest) * heads.sharing();
        int skipped = places.bundles.remainder(item.groupIndex()) * together;
        // The heads past the last repeat it.
        IntUnaryOperator head = i -> firstHead + Math.min(skipped + i, heads.sharing() - 1);
        int subgroups = item.subgroup().count();
        int size = values.size();
        float[] records = item.sharedFloats(together * subgroups * Shares.pitch(size));
        Sight sight = heads.sight(head.applyAsInt(0));
        attend(item, sight, head, query, part, records);
        item.barrier();
        if (shares == null) {
            int slices = Shares.slicesOfShared(item.groupSize(), size, subgroups);
            // The clamp changes nothing, but proves the indices of slices.
            Shares.storeInSlices(
                    item,
                    sight,
                    size,
                    head.applyAsInt(0),
                    query,
                    index -> records[slices == 1 ? index : Sight.clamp(index, records.length)],
                    subgroups,
                    slices);
        } else {
            for (int place = item.localIndex(); place < together * size; place += item.groupSize()) {
                int which = place / size;
                if (skipped + which < heads.sharing()) {
                    int first = which * subgroups * Shares.pitch(size);
                    int column = place % size;
                    shares.keep(
                            head.applyAsInt(which) * heads.queries().rows() + query,
                            skippedTile > 0 ? shares.parts() - 1 : part,
                            column,
                            Shares.Merged.of(index -> records[first + index], subgroups, size, column),
                            sight.keyCount());
                }
            }
        }
        return firstHead;
    }

    /** Leaves each subgroup's record for each head. Each head has a section of the team, which alone finishes its scores and weighs
     * them. */
    private void attend(Item item, Sight sight, IntUnaryOperator head, int query, int part, float[] records) {
        Subgroup subgroup = item.subgroup();
        int teams = item.groupSize() / team;
        int own = item.localIndex() / team;
        int member = item.localIndex() % team;
        int end = sight.end(query);
        Sight ofSection = sight.ofHead(heads.counts().withinBatch(head.applyAsInt(member / section())));
        int keysOfPass = teams * loads;
        int done = firstKey(sight, query);
        int passes = end > done ? (end - done - 1) / keysOfPass + 1 : 0;
        Block<Float> asked = new Block<>(FLOAT, together, keys.features(team));
        Block<Float> fromKeys = new Block<>(FLOAT, loads, keys.features(team));
        Block<Float> fromValues = new Block<>(FLOAT, loads, values.features(team));
        Block<Float> sums = new Block<>(FLOAT, together, values.features(team));
        float[] scores = new float[loads];
        boolean[] isVisible = new boolean[loads];
        float highest = Scores.LOWEST;
        float total = 0;
        for (@Unroll int slot = 0; slot < together; slot++) {
            int start = heads.start(heads.queries(), head.applyAsInt(slot ^ member / section()));
            queries.load(start + query * heads.queries().rowStride(), team, member, asked.row(slot));
        }
        for (int pass = part; pass < passes; pass += shares == null || skippedTile > 0 ? 1 : shares.parts()) {
            int first = done + pass * keysOfPass + own;
            boolean seesAny = false;
            for (@Unroll int load = 0; load < loads; load++) {
                isVisible[load] = load * teams < end - first && sight.passes(query, first + load * teams);
                seesAny |= isVisible[load];
            }
            if (heads.rules().hasMask() && !subgroup.any(seesAny)) {
                continue;
            }
            for (@Unroll int load = 0; load < loads; load++) {
                // A key past the end repeats the last, since a weight of zero would not hide a NaN.
                int key = Math.max(Math.min(first + load * teams, end - 1), 0);
                keys.load(sight.rowStart(heads.keys(), key), team, member, fromKeys.row(load));
                values.load(sight.rowStart(heads.values(), key), team, member, fromValues.row(load));
            }
            float before = highest;
            for (@Unroll int load = 0; load < loads; load++) {
                float product = dot(subgroup, asked, fromKeys.row(load)) * heads.scale();
                scores[load] = score(ofSection, product, query, first + load * teams, isVisible[load]);
                highest = Scores.higher(highest, scores[load]);
                if (heads.rules().hasMask()) {
                    clearUnless(isVisible[load], fromValues.row(load));
                }
            }
            float shrink = FloatMath.exp(before - highest);
            total *= shrink;
            scale(subgroup, sums, shrink);
            for (@Unroll int load = 0; load < loads; load++) {
                float weight = Scores.weight(scores[load], highest, isVisible[load]);
                total += weight;
                for (@Unroll int which = 0; which < together; which++) {
                    sums.row(which).addScaled(ofHead(subgroup, weight, which), fromValues.row(load));
                }
            }
        }
        record(subgroup, sums, highest, total, records);
    }

    private float score(Sight sight, float product, int query, int key, boolean isVisible) {
        if (!heads.rules().hasLambdas()) {
            return Scores.bounded(product);
        }
        if (!isVisible) {
            return Scores.LOWEST;
        }
        return Scores.isInRange(product) ? Scores.lifted(sight.changed(product, query, key)) : Scores.LIMIT;
    }

    private static void clearUnless(boolean isVisible, Cells<Float> value) {
        for (@Unroll int i = 0; i < value.length(); i++) {
            value.set(i, isVisible ? value.get(i) : 0f);
        }
    }

    private int section() {
        return team / together;
    }

    /**
     * The score for the head of the item's own section. Its queries are in the order in which it hands them over: the upper half of
     * its sums are the lower half of those of the item with which it swaps.
     */
    private float dot(Subgroup subgroup, Block<Float> asked, Cells<Float> key) {
        float[] sums = new float[together];
        for (@Unroll int slot = 0; slot < together; slot++) {
            for (@Unroll int i = 0; i < key.length(); i++) {
                sums[slot] = Math.fma(asked.row(slot).get(i), key.get(i), sums[slot]);
            }
        }
        for (@Unroll int distance = team / 2; distance > 0; distance /= 2) {
            int kept = distance / section();
            for (@Unroll int slot = 0; slot < Math.max(kept, 1); slot++) {
                sums[slot] += subgroup.shuffle(sums[kept + slot], subgroup.lane() ^ distance);
            }
        }
        return sums[0];
    }

    /** The number that the team's section for a head has. */
    private float ofHead(Subgroup subgroup, float own, int which) {
        return together == 1 ? own : subgroup.shuffle(own, (subgroup.lane() & -team) + which * section());
    }

    private void scale(Subgroup subgroup, Block<Float> sums, float ownFactor) {
        for (@Unroll int which = 0; which < together; which++) {
            float factor = ofHead(subgroup, ownFactor, which);
            for (@Unroll int i = 0; i < values.features(team); i++) {
                sums.row(which).set(i, sums.row(which).get(i) * factor);
            }
        }
    }

    /** Merges what the subgroup's teams have found. */
    private void record(Subgroup subgroup, Block<Float> sums, float ownHighest, float ownTotal, float[] records) {
        float highest = acrossTeams(subgroup, ownHighest, Scores::higher);
        float shrink = FloatMath.exp(ownHighest - highest);
        float total = acrossTeams(subgroup, ownTotal * shrink, Float::sum);
        scale(subgroup, sums, shrink);
        int size = values.size();
        for (@Unroll int which = 0; which < together; which++) {
            int start = (which * subgroup.count() + subgroup.index()) * Shares.pitch(size);
            for (@Unroll int i = 0; i < values.features(team); i++) {
                float sum = acrossTeams(subgroup, sums.row(which).get(i), Float::sum);
                int column = values.column(team, subgroup.lane(), i);
                if (subgroup.lane() < team && column < size) {
                    records[start + column] = sum;
                }
            }
            if (subgroup.lane() == which * section()) {
                records[start + size] = highest;
                records[start + size + 1] = total;
            }
        }
    }

    private float acrossTeams(Subgroup subgroup, float own, BinaryOperator<Float> operator) {
        float all = own;
        for (@Unroll int distance = team; distance < subgroup.size(); distance *= 2) {
            all = operator.apply(all, subgroup.shuffle(all, subgroup.lane() ^ distance));
        }
        return all;
    }
}
