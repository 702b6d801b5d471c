package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.PowersOfTwo;
import dev.sugarcube.kernels.product.Parts;
import dev.sugarcube.kernels.product.Product;
import java.util.function.Consumer;

/**
 * Any factor times each of a few vectors, with one call for each of its elements. A team of items shares the sums of some rows.
 * Neighbouring items take neighbouring elements, whether those lie along the rows or the columns.
 *
 * @param burst how many terms of each sum an item loads before it uses any
 * @param hasRuns whether those are neighbours, so that a function's loads may become one
 */
record FewVectors(
        Product<Float> product,
        Factor a,
        Factor b,
        Blocking blocking,
        @Comptime int burst,
        @Comptime boolean hasRuns) implements GridKernel {
    private static final int GROUP_SIZE = 128;
    private static final int MAX_VECTORS = 4;
    private static final int LOADS = 8;
    private static final int NEIGHBOURS = 32;
    private static final int GROUPS_PER_UNIT = 8;

    /** An item's share of a part of the sums is worth a further launch from this length on. */
    private static final int LEAST_SHARE = 128;

    /** The terms of a longer share would drown in its rounding. */
    private static final int LONGEST_SHARE = 1 << 13;

    static void run(Launcher on, OperandProduct whole) {
        DeviceInfo info = on.device().info();
        Product<Float> product = whole.product();
        TeamSums plan = planFor(info, product, whole.a().isRowMajor());
        long groups = product.tiles(plan.rows(), plan.vectors());
        int share = product.depth() / plan.team();
        int forSpeed = (int) Math.min((long) GROUPS_PER_UNIT * GroupSizes.units(info) / groups, share / LEAST_SHARE);
        int forAccuracy = Math.min((int) Math.sqrt(share), share / LONGEST_SHARE);
        Consumer<OperandProduct> kernel = part -> launch(on, part, plan);
        if (product.depth() == 0) {
            kernel.accept(whole);
        } else {
            whole.inParts(on, Parts.of(product.depth(), Math.max(forSpeed, forAccuracy), 1), kernel);
        }
    }

    private static void launch(Launcher on, OperandProduct work, TeamSums plan) {
        Product<Float> product = work.product();
        boolean isGpu = on.device().info().isGpu();
        boolean hasRuns = plan.areNeighbours() && isGpu && product.depth() % LOADS == 0;
        int burst = !isGpu ? 1 : hasRuns ? LOADS : LOADS / plan.height();
        Blocking blocking = Blocking.of(product, plan);
        on.launch(blocking.grid(), new FewVectors(product, work.a(), work.b(), blocking, burst, hasRuns));
    }

    private static TeamSums planFor(DeviceInfo info, Product<?> product, boolean isRowMajor) {
        int vectors = powerOfTwo(product.columns(), MAX_VECTORS);
        if (info.runsInJvm()) {
            return new TeamSums(isRowMajor, 1, 1, powerOfTwo(product.rows(), LOADS), vectors);
        }
        int teams = isRowMajor
                ? powerOfTwo(product.rows(), GROUP_SIZE / powerOfTwo(product.depth() / LOADS, NEIGHBOURS))
                : powerOfTwo(product.rows(), NEIGHBOURS);
        // With that many sums, teams would pass the limit on a launch's items.
        int most = product.tiles(teams, vectors) > Integer.MAX_VALUE / GROUP_SIZE ? 1 : GROUP_SIZE / teams;
        int team = powerOfTwo(product.depth() / LOADS, most);
        int height = product.rows() >= GROUP_SIZE * GroupSizes.units(info) / team && info.isGpu() ? 2 : 1;
        return new TeamSums(isRowMajor, team, teams, height, vectors);
    }

    /** The least that reaches a number, up to a limit that is one itself. */
    private static int powerOfTwo(int wanted, int most) {
        return PowersOfTwo.atLeast(Math.clamp(wanted, 1, most));
    }

    @Override
    public void run(Item item) {
        Blocking.Place at = blocking.placeOf(item);
        blocking.sums().store(item, product, at, shares(item, at));
    }

    /** For each vector, those of each row. Rows, vectors and terms past the last repeat it. */
    private float[] shares(Item item, Blocking.Place at) {
        TeamSums plan = blocking.sums();
        int batch = at.batch();
        int member = plan.member(item);
        int factors = product.factorsOf(batch);
        int firstTerm = product.firstTerm(batch);
        int depth = product.depth(batch);
        int ofPass = plan.team() * burst;
        float[] shares = new float[plan.vectors() * plan.height()];
        float[] lefts = new float[burst * plan.height()];
        float[] rights = new float[burst * plan.vectors()];
        for (int pass = 0; pass < Math.ceilDiv(depth, ofPass); pass++) {
            int start = pass * ofPass + member * (hasRuns ? burst : 1);
            for (@Unroll int load = 0; load < burst; load++) {
                int k = hasRuns
                        ? clamp(firstTerm, start, depth, burst) + load
                        : clamp(firstTerm, start + load * plan.team(), depth, 1);
                for (@Unroll int i = 0; i < plan.height(); i++) {
                    int row = Math.min(at.top() + plan.row(item, i), product.rows() - 1);
                    lefts[load * plan.height() + i] = a.get(product, factors, row, k);
                }
                for (@Unroll int j = 0; j < plan.vectors(); j++) {
                    rights[load * plan.vectors() + j] =
                            b.get(product, factors, k, Math.min(at.left() + j, product.columns() - 1));
                }
            }
            for (@Unroll int load = 0; load < burst; load++) {
                boolean exists = start + (hasRuns ? 0 : load * plan.team()) < depth;
                for (@Unroll int i = 0; i < shares.length; i++) {
                    float sum = Math.fma(
                            lefts[load * plan.height() + i % plan.height()],
                            rights[load * plan.vectors() + i / plan.height()],
                            shares[i]);
                    shares[i] = exists ? sum : shares[i];
                }
            }
        }
        return shares;
    }

    /** The start of some terms within a part. The outer clamp changes nothing, but proves the factors' indices. */
    private int clamp(int firstTerm, int term, int depth, int length) {
        return Math.max(Math.min(firstTerm + Math.min(term, depth - length), product.depth() - length), 0);
    }
}
