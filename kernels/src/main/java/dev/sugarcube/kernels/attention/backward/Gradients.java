package dev.sugarcube.kernels.attention.backward;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A backward pass whose shapes fit. Its heads hold what the forward pass has written.
 *
 * @param ofOut is given, and the others are wanted
 */
public record Gradients(Heads heads, Matrix ofOut, Matrix ofQueries, Matrix ofKeys, Matrix ofValues) {
    /** Picks the kernels. */
    public void run(Launcher on) {
        DeviceInfo info = on.device().info();
        run(on, sides -> {
            if (info.runsInJvm() && CpuGradients.fits(heads)) {
                sides.forEach(side -> CpuGradients.run(on, side));
            } else if (!TensorCoreGradients.run(on, sides)) {
                sides.forEach(side -> TiledGradients.run(on, side));
            }
        });
    }

    /** Takes kernels that compute all three sides, and leave infinite or NaN whatever they could get wrong. */
    public void run(Launcher on, Consumer<Sides> kernels) {
        try (Scratch scratch = new Scratch(on)) {
            Gradients checked = new Gradients(heads.checked(on, scratch), ofOut, ofQueries, ofKeys, ofValues);
            if (heads.lines() == 0 || heads.capacity() == 0) {
                checked.clear(on, ofQueries, heads.heads());
                checked.clear(on, ofKeys, heads.keyHeads());
                checked.clear(on, ofValues, heads.keyHeads());
                return;
            }
            QueryTerms terms = QueryTerms.of(on, scratch, checked);
            Sides sides = new Sides(
                    new Side(checked, terms, false, false),
                    new Side(checked, terms, true, false),
                    new Side(checked, terms, true, true));
            kernels.accept(sides);
            // Unlike the launches before them, these overwrite only some of the outputs.
            FallbackGradients.run(on.overwriting(), scratch, sides);
        }
    }

    /** The gradients of the queries, the keys and the values. */
    public record Sides(Side queries, Side keys, Side values) {
        public void forEach(Consumer<Side> action) {
            Stream.of(queries, keys, values)
                    .filter(side -> side.target().columns() > 0)
                    .forEach(action);
        }
    }

    private void clear(Launcher on, Matrix gradient, int headCount) {
        int rows = gradient.rows();
        if (gradient.columns() > 0 && rows > 0) {
            on.forEach(gradient.columns(), heads.batches() * headCount * rows, (column, line) -> {
                int batch = line / rows / headCount;
                int start = gradient.start(batch, line / rows % headCount) + line % rows * gradient.rowStride();
                // It depends on the length, so that a bad one spoils it.
                int zero = Math.min(heads.cache().keyCount(batch), 0);
                ElementType.store(gradient.array(), start + column * gradient.columnStride(), zero);
            });
        }
    }
}
