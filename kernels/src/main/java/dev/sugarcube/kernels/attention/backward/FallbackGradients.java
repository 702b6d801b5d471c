package dev.sugarcube.kernels.attention.backward;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Grid;
import dev.sugarcube.Launcher;
import dev.sugarcube.Reduction;
import dev.sugarcube.Subgroup;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.attention.heads.Walk;
import dev.sugarcube.kernels.attention.heads.WideFloat;
import dev.sugarcube.kernels.attention.heads.WideRow;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Computes again, with wide exponents, what the other kernels have left infinite or NaN. A subgroup takes a row at a time.
 *
 * @param origins for each query the score from which its weights are measured, as a fraction and an exponent, and the logarithm of
 *     their total. The queries' launch writes them for that of the keys and values.
 */
record FallbackGradients(Gradients.Sides sides, FloatArray origins) {
    private static final int ORIGIN_SIZE = 3;

    private record Origin(WideFloat score, float logTotal) {}

    static void run(Launcher on, Scratch scratch, Gradients.Sides sides) {
        FallbackGradients kernel = new FallbackGradients(
                sides,
                scratch.floats((long) ORIGIN_SIZE * sides.queries().heads().lines()));
        launch(on, sides.queries(), kernel::repairQuery);
        launch(on, sides.keys(), kernel::repairKey);
    }

    private interface RowRepair {
        void run(Subgroup subgroup, int owner, int row);
    }

    private static void launch(Launcher on, Side side, RowRepair repair) {
        DeviceInfo info = on.device().info();
        int rows = side.target().rows();
        int lines = side.owners() * rows;
        int most = info.isGpu() ? GroupSizes.busyItems(info) / 4 / info.subgroupSize() : Stretches.threads(on);
        on.fastMath().launch(Grid.of(Math.min(lines, most), info.subgroupSize()), item -> {
            int count = side.terms().isRepairNeeded().get(0) != 0 ? lines : 0;
            for (int line = item.groupIndex(); line < count; line += Math.min(item.groupCount(), count - line)) {
                repair.run(item.subgroup(), line / rows, line % rows);
            }
        });
    }

    private void repairQuery(Subgroup subgroup, int owner, int query) {
        Side side = sides.queries();
        Sight sight = side.sight(owner, 0);
        float given = side.terms().logSumExps().get(side.terms().start(sight) + query);
        Origin origin =
                WideFloat.isFinite(given) ? new Origin(WideFloat.of(given), 0) : originOf(subgroup, sight, query);
        if (subgroup.lane() == 0) {
            int place = placeOf(sight, query);
            origins.set(place, origin.score.fraction());
            origins.set(place + 1, (float) origin.score.exponent());
            origins.set(place + 2, origin.logTotal);
        }
        repair(subgroup, side, owner, query, (_, _) -> origin);
    }

    private void repairKey(Subgroup subgroup, int owner, int key) {
        Origins stored = (sight, query) -> {
            int place = placeOf(sight, query);
            return new Origin(new WideFloat(origins.get(place), (int) origins.get(place + 1)), origins.get(place + 2));
        };
        repair(subgroup, sides.keys(), owner, key, stored);
        repair(subgroup, sides.values(), owner, key, stored);
    }

    private static int placeOf(Sight sight, int query) {
        Heads heads = sight.heads();
        int head = sight.batch() * heads.heads() + sight.head();
        return ORIGIN_SIZE * Sight.clamp(head * heads.queries().rows() + query, heads.lines());
    }

    /** Each lane takes its own keys, and their totals are then merged. */
    private static Origin originOf(Subgroup subgroup, Sight sight, int query) {
        WideFloat highest = WideFloat.unreached();
        float total = 0;
        int end = sight.end(query);
        for (int done = sight.first(query);
                done < end && subgroup.all(WideFloat.isFinite(total));
                done += Math.min(subgroup.size(), end - done)) {
            if (sight.sees(query, done, subgroup.lane())) {
                int key = done + subgroup.lane();
                WideFloat score = sight.changed(WideRow.score(sight, query, key), query, key);
                WideFloat higher = highest.max(score);
                total = total * weight(highest, higher) + weight(score, higher);
                highest = higher;
            }
        }
        WideFloat ofAll = highest.highestOf(subgroup);
        return new Origin(ofAll, FloatMath.log(subgroup.reduce(Reduction.SUM, total * weight(highest, ofAll))));
    }

    private static float weight(WideFloat score, WideFloat origin) {
        return WideFloat.exp(score.minus(origin).toFloat()).toFloat();
    }

    private interface Origins {
        Origin of(Sight sight, int query);
    }

    /** A sum ends once it is not finite, which it would stay. */
    private static void repair(Subgroup subgroup, Side side, int owner, int own, Origins origins) {
        Matrix target = side.target();
        Sight leading = side.sight(owner, 0);
        WideRow row = new WideRow(target, side.ownStart(leading, target, own));
        Walk range = side.tiles(1, 1).inRange(leading, own);
        for (int left = 0; left < target.columns(); left += subgroup.size()) {
            int column = Math.min(left + subgroup.lane(), target.columns() - 1);
            boolean isWanted = left + subgroup.lane() < target.columns() && !WideFloat.isFinite(row.load(column));
            WideFloat sum = WideFloat.of(0);
            for (int member = 0; member < side.members(); member++) {
                Sight sight = side.sight(owner, member);
                for (int step = 0;
                        step < range.steps() && subgroup.any(isWanted && sum.isFinite());
                        step += subgroup.size()) {
                    int other = range.tile(step);
                    boolean isVisible = side.sees(sight, own, other + subgroup.lane());
                    WideFloat factor =
                            isVisible ? factor(side, sight, own, other + subgroup.lane(), origins) : WideFloat.of(0);
                    for (int rest = subgroup.ballot(isVisible); rest != 0; rest &= rest - 1) {
                        int lane = Integer.numberOfTrailingZeros(rest);
                        WideRow mixed = new WideRow(side.mixed(), side.otherStart(sight, side.mixed(), other + lane));
                        sum = sum.plus(factor.shuffle(subgroup, lane).times(mixed.get(column)));
                    }
                }
            }
            if (isWanted) {
                ElementType.store(
                        target.array(),
                        row.index(column),
                        sum.times(WideFloat.of(side.scale())).rounded());
            }
        }
    }

    private static WideFloat factor(Side side, Sight sight, int own, int other, Origins origins) {
        int query = side.query(own, other);
        int key = side.key(own, other);
        Origin origin = origins.of(sight, query);
        WideFloat score = WideRow.score(sight, query, key);
        float gap = sight.changed(score, query, key).minus(origin.score).toFloat() - origin.logTotal;
        WideFloat weight = WideFloat.exp(gap > 0 ? 0 : gap);
        if (side.isOfValues()) {
            return weight;
        }
        Heads heads = side.heads();
        WideRow change = WideRow.ofQuery(sight, side.gradients().ofOut(), query);
        WideRow out = WideRow.ofQuery(sight, heads.out(), query);
        WideRow value = WideRow.ofKey(sight, heads.values(), key);
        WideFloat sum = WideFloat.of(0);
        for (int column = 0; column < heads.out().columns(); column++) {
            sum = sum.plus(change.get(column).times(value.get(column).minus(out.get(column))));
        }
        return weight.times(sum).times(WideFloat.of(sight.slope(score.toFloat(), query, key)));
    }
}
