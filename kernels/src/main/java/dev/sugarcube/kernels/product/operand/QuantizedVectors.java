package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.PowersOfTwo;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Parts;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.quantized.BlockFormat;
import dev.sugarcube.kernels.product.quantized.Blocks;

/**
 * Quantised weights times each of a few vectors, at the speed at which the weights can be read. A team shares some rows. Each
 * member loads one piece of all those, multiplies them by that of each vector, and goes on to its next piece.
 */
record QuantizedVectors(Product<Float> product, Factor.Quantized weights, PreparedVectors vectors, Blocking blocking)
        implements GridKernel {
    private static final int RUN = BlockFormat.RUN;
    private static final int GROUP_SIZE = 128;
    private static final int USUAL_TEAM = 32;
    private static final int HEIGHT = 4;
    private static final int MAX_VECTORS = 4;
    private static final long GROUPS_PER_UNIT = 8;

    /** A part of the sums is worth its launch if each item has so many runs of it. */
    private static final int LEAST_PASSES = 8;

    static void run(Launcher on, OperandProduct whole) {
        Product<Float> product = whole.product();
        Factor.Quantized weights = (Factor.Quantized) whole.a();
        BlockFormat format = weights.blocks().format();
        DeviceInfo info = on.device().info();
        TeamSums plan = planFor(info, product, format);
        long wanted = GROUPS_PER_UNIT * GroupSizes.units(info) / product.tiles(plan.rows(), plan.vectors());
        int parts = (int) Math.min(wanted, product.depth() / (LEAST_PASSES * GROUP_SIZE * RUN));
        try (Scratch scratch = new Scratch(on)) {
            PreparedVectors vectors = PreparedVectors.of(on, scratch, whole, format);
            whole.inParts(on, Parts.of(product.depth(), parts, format.blockLength()), part -> {
                Blocking blocking = Blocking.of(part.product(), plan);
                on.launch(blocking.grid(), new QuantizedVectors(part.product(), weights, vectors, blocking));
            });
        }
    }

    private static TeamSums planFor(DeviceInfo info, Product<?> product, BlockFormat format) {
        if (info.runsInJvm()) {
            return new TeamSums(true, 1, 1, 1, 1);
        }
        int pieces = product.depth() / RUN / format.runsTogether();
        int height = info.isGpu() ? HEIGHT : 1;
        int vectors = PowersOfTwo.atLeast(Math.min(product.columns(), info.isGpu() ? MAX_VECTORS : 2));
        int team = PowersOfTwo.atLeast(Math.min(pieces, USUAL_TEAM));
        while (team < Math.min(pieces / 2, GROUP_SIZE)
                && product.tiles(GROUP_SIZE / team * height, vectors) < GROUPS_PER_UNIT * GroupSizes.units(info)) {
            team *= 2;
        }
        return new TeamSums(true, team, GROUP_SIZE / team, height, vectors);
    }

    @Override
    public void run(Item item) {
        TeamSums plan = blocking.sums();
        Blocking.Place at = blocking.placeOf(item);
        plan.store(item, product, at, shares(at.batch(), at.top() + plan.row(item, 0), at.left(), plan.member(item)));
    }

    /** For each vector, those of each row. Rows past the last repeat it. */
    private float[] shares(int batch, int top, int left, int member) {
        TeamSums plan = blocking.sums();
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
