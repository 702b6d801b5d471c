package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.product.Parts;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.quantized.BlockFormat;
import dev.sugarcube.kernels.product.quantized.Blocks;
import dev.sugarcube.kernels.product.quantized.VectorRun;

/**
 * Quantised weights times each of a few vectors, at the speed at which the weights can be read. A team shares some rows. Each
 * member keeps one run of the vectors in registers while it goes down those, and then takes its next run.
 *
 * @param bands how many groups one matrix and one set of vectors take
 * @param sets how many of those the vectors make
 */
public record QuantizedVectors(
        Product<Float> product, Factor.Quantized weights, Factor b, Plan plan, int bands, int sets)
        implements GridKernel {
    /**
     * All are powers of two.
     *
     * @param teams how many a group has
     * @param height how many rows a team takes
     * @param burst how many of those an item loads before it uses any
     * @param vectors how many make a set
     */
    public record Plan(
            @Comptime int team,
            @Comptime int teams,
            @Comptime int height,
            @Comptime int burst,
            @Comptime int vectors,
            @Comptime boolean usesByteDots) {
        int rows() {
            return teams * height;
        }
    }

    private static final int RUN = BlockFormat.RUN;
    private static final int GROUP_SIZE = 128;
    private static final int LEAST_TEAM = 32;
    private static final int MAX_HEIGHT = 32;
    private static final int BURST = 4;
    private static final int GROUPS_PER_UNIT = 4;

    /** A part of the sums is worth its launch if each item has so many runs of it. */
    private static final int LEAST_PASSES = 4;

    static void run(Launcher on, OperandProduct whole) {
        DeviceInfo info = on.device().info();
        Product<Float> product = whole.product();
        Plan plan = planFor(info, product);
        long wanted = (long) GROUPS_PER_UNIT * GroupSizes.units(info) / product.tiles(plan.rows(), plan.vectors());
        int parts = (int) Math.min(wanted, product.depth() / (LEAST_PASSES * GROUP_SIZE * RUN));
        whole.inParts(on, Parts.of(product.depth(), parts, RUN), part -> run(on, part, plan));
    }

    public static void run(Launcher on, OperandProduct work, Plan plan) {
        Product<Float> product = work.product();
        int bands = Math.ceilDiv(product.rows(), plan.rows());
        int sets = Math.ceilDiv(product.columns(), plan.vectors());
        on.launch(
                Grid.of(product.batches() * bands * sets, plan.team() * plan.teams()),
                new QuantizedVectors(product, (Factor.Quantized) work.a(), work.b(), plan, bands, sets));
    }

    private static Plan planFor(DeviceInfo info, Product<?> product) {
        boolean usesByteDots = info.has(DeviceFeature.NATIVE_BYTE_DOTS);
        if (info.runsInJvm()) {
            return new Plan(1, 1, MAX_HEIGHT, 1, 1, usesByteDots);
        }
        int runs = product.depth() / RUN;
        int team = Math.min(Integer.highestOneBit(2 * runs - 1), GROUP_SIZE);
        // A smaller team leaves fewer members idle in its last pass.
        while (team > LEAST_TEAM && 8L * runs < 7L * Math.ceilDiv(runs, team) * team) {
            team /= 2;
        }
        int teams = GROUP_SIZE / team;
        int vectors = Math.min(product.columns(), 2);
        int height = MAX_HEIGHT / vectors;
        while (height > BURST
                && (product.tiles(teams * height, vectors) < (long) GROUPS_PER_UNIT * GroupSizes.units(info)
                        || TeamSums.sharedBytes(vectors * teams * height, team, GROUP_SIZE) > info.maxSharedBytes())) {
            height /= 2;
        }
        return new Plan(team, teams, height, info.isGpu() ? BURST : 1, vectors, usesByteDots);
    }

    @Override
    public void run(Item item) {
        int left = item.groupIndex() % sets * plan.vectors();
        int top = item.groupIndex() / sets % bands * plan.rows();
        int batch = item.groupIndex() / sets / bands;
        int member = item.localIndex() % plan.team();
        int first = item.localIndex() / plan.team() * plan.height();
        Blocks blocks = weights.blocks();
        int factors = product.factorsOf(batch);
        int matrix = weights.matrixOf(product, factors);
        int firstRun = product.firstTerm(batch) / RUN;
        int end = Math.min(firstRun + product.depth(batch) / RUN, blocks.runs());
        TeamSums sums = new TeamSums(item, plan.vectors() * plan.rows(), plan.team());
        for (int run = firstRun + member; run < end; run += plan.team()) {
            // The clamp changes nothing, but proves the indices.
            int own = Math.max(Math.min(run, blocks.runs() - 1), 0);
            Registers<VectorRun> vectors = Registers.generate(plan.vectors(), i -> vectorRun(factors, own, left + i));
            for (int burst = 0; burst < plan.height() / plan.burst(); burst++) {
                int place = first + burst * plan.burst();
                Registers<int[]> loaded = Registers.generate(plan.burst(), i -> {
                    int[] words = new int[blocks.format().words()];
                    blocks.load(matrix, Math.min(top + place + i, blocks.rows() - 1), own, words);
                    return words;
                });
                for (@Unroll int i = 0; i < plan.burst(); i++) {
                    for (@Unroll int vector = 0; vector < plan.vectors(); vector++) {
                        int at = vector * plan.rows() + place + i;
                        sums.set(at, member, vectors.get(vector).dot(loaded.get(i), sums.get(at, member)));
                    }
                }
            }
        }
        sums.finish((place, sum) -> {
            int row = top + place % plan.rows();
            int column = left + place / plan.rows();
            if (row < product.rows() && column < product.columns()) {
                product.store(sum, batch, row, column);
            }
        });
    }

    /** Vectors past the last repeat it. */
    private VectorRun vectorRun(int batch, int run, int vector) {
        int column = Math.min(vector, product.columns() - 1);
        float[] values = new float[RUN];
        for (@Unroll int i = 0; i < RUN; i++) {
            values[i] = b.get(product, batch, run * RUN + i, column);
        }
        return VectorRun.of(weights.blocks().format(), values, plan.usesByteDots());
    }
}
