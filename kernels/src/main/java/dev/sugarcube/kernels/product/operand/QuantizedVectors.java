package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Parts;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.quantized.BlockFormat;
import dev.sugarcube.kernels.product.quantized.Blocks;

/**
 * Quantised weights times each of a few vectors, at the speed at which the weights can be read. A team shares some rows. Each
 * member loads one piece of all those, multiplies them by that of each vector, and goes on to its next piece.
 *
 * @param bands how many groups one matrix and one set of vectors take
 * @param sets how many of those the vectors make
 */
public record QuantizedVectors(
        Product<Float> product, Factor.Quantized weights, PreparedVectors vectors, Plan plan, int bands, int sets)
        implements GridKernel {
    /**
     * All are powers of two.
     *
     * @param teams how many a group has
     * @param height how many rows a team takes
     * @param vectors how many make a set
     */
    public record Plan(
            @Comptime int team,
            @Comptime int teams,
            @Comptime int height,
            @Comptime int vectors) {
        int rows() {
            return teams * height;
        }
    }

    private static final int RUN = BlockFormat.RUN;
    private static final int GROUP_SIZE = 128;
    private static final int USUAL_TEAM = 32;
    private static final int HEIGHT = 4;
    private static final int MAX_VECTORS = 4;
    private static final long GROUPS_PER_UNIT = 8;

    /** A part of the sums is worth its launch if each item has so many runs of it. */
    private static final int LEAST_PASSES = 8;

    static void run(Launcher on, OperandProduct whole) {
        run(
                on,
                whole,
                planFor(
                        on.device().info(),
                        whole.product(),
                        ((Factor.Quantized) whole.a()).blocks().format()));
    }

    public static void run(Launcher on, OperandProduct whole, Plan plan) {
        Product<Float> product = whole.product();
        Factor.Quantized weights = (Factor.Quantized) whole.a();
        BlockFormat format = weights.blocks().format();
        int bands = Math.ceilDiv(product.rows(), plan.rows());
        int sets = Math.ceilDiv(product.columns(), plan.vectors());
        long wanted =
                GROUPS_PER_UNIT * GroupSizes.units(on.device().info()) / product.tiles(plan.rows(), plan.vectors());
        int parts = (int) Math.min(wanted, product.depth() / (LEAST_PASSES * GROUP_SIZE * RUN));
        try (Scratch scratch = new Scratch(on)) {
            PreparedVectors vectors = PreparedVectors.of(on, scratch, whole, format);
            whole.inParts(
                    on,
                    Parts.of(product.depth(), parts, format.blockLength()),
                    part -> on.launch(
                            Grid.of(part.product().batches() * bands * sets, plan.team() * plan.teams()),
                            new QuantizedVectors(part.product(), weights, vectors, plan, bands, sets)));
        }
    }

    private static Plan planFor(DeviceInfo info, Product<?> product, BlockFormat format) {
        if (info.runsInJvm()) {
            return new Plan(1, 1, 1, 1);
        }
        int pieces = product.depth() / RUN / format.runsTogether();
        int height = info.isGpu() ? HEIGHT : 1;
        int vectors = Integer.highestOneBit(2 * Math.min(product.columns(), info.isGpu() ? MAX_VECTORS : 2) - 1);
        int team = Integer.highestOneBit(2 * Math.min(pieces, USUAL_TEAM) - 1);
        while (team < Math.min(pieces, GROUP_SIZE)
                && product.tiles(GROUP_SIZE / team * height, vectors) < GROUPS_PER_UNIT * GroupSizes.units(info)) {
            team *= 2;
        }
        return new Plan(team, GROUP_SIZE / team, height, vectors);
    }

    @Override
    public void run(Item item) {
        int left = item.groupIndex() % sets * plan.vectors();
        int top = item.groupIndex() / sets % bands * plan.rows();
        int batch = item.groupIndex() / sets / bands;
        int member = item.localIndex() % plan.team();
        int first = item.localIndex() / plan.team() * plan.height();
        float[] shares = shares(batch, top + first, left, member);
        TeamSums sums = new TeamSums(item, plan.vectors() * plan.rows(), plan.team());
        for (@Unroll int i = 0; i < shares.length; i++) {
            sums.set(i / plan.height() * plan.rows() + first + i % plan.height(), member, shares[i]);
        }
        sums.store(product, batch, top, plan.rows(), left);
    }

    /** For each vector, those of each row. Rows past the last repeat it. */
    private float[] shares(int batch, int top, int left, int member) {
        Blocks blocks = weights.blocks();
        BlockFormat format = blocks.format();
        int length = RUN * format.runsTogether();
        int factors = product.factorsOf(batch);
        int matrix = weights.matrixOf(product, factors);
        int firstPiece = product.firstTerm(batch) / length;
        int end = firstPiece + product.depth(batch) / length;
        float[] shares = new float[plan.vectors() * plan.height()];
        for (int next = firstPiece + member; next < end; next += plan.team()) {
            // The clamp changes nothing, but proves the indices.
            int piece = Math.max(Math.min(next, vectors.pieces() - 1), 0);
            Registers<Registers<Integer>> rows = Registers.generate(
                    plan.height(),
                    i -> blocks.load(matrix, Math.min(top + i, blocks.rows() - 1), piece * format.runsTogether()));
            for (@Unroll int which = 0; which < format.runsTogether(); which++) {
                for (@Unroll int vector = 0; vector < plan.vectors(); vector++) {
                    Registers<Integer> run = vectors.load(factors, left + vector, piece, which);
                    for (@Unroll int i = 0; i < plan.height(); i++) {
                        format.select(rows.get(i), which);
                        int at = vector * plan.height() + i;
                        shares[at] = vectors.form().dot(run, rows.get(i), shares[at]);
                    }
                }
            }
        }
        return shares;
    }
}
