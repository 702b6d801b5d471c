package dev.sugarcube.kernels.product.quantized;

import dev.sugarcube.TiledMatrix;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;

/**
 * A batch of matrices whose rows are made of blocks.
 *
 * @param runs how many a row has
 */
public record Blocks(BlockFormat format, Words words, int matrices, int rows, int runs) {
    private static final int CHUNK_BYTES = 16;
    private static final int RUN_BITS = Integer.numberOfTrailingZeros(BlockFormat.RUN);

    public int columns() {
        return runs * BlockFormat.RUN;
    }

    /** The words of a run. */
    public Registers<Integer> load(int matrix, int row, int run) {
        Registers<Integer> loaded = new Registers<>(format.words());
        format.load(words, (matrix * rows + row) * runs + run, loaded);
        return loaded;
    }

    /** One weight, at the cost of several loads. */
    public float get(int matrix, int row, int column) {
        Registers<Integer> loaded = load(matrix, row, column / BlockFormat.RUN);
        int index = column % BlockFormat.RUN;
        int quad = 0;
        for (@Unroll int i = 0; i < BlockFormat.QUADS; i++) {
            quad = i == index / Integer.BYTES ? format.quad(loaded, i) : quad;
        }
        return format.weight(
                quad, index, format.scale(loaded, index * format.scales() / BlockFormat.RUN), format.minimum(loaded));
    }

    /** The same with wide loads, if those cannot pass the array's end. */
    private Blocks widened() {
        long bytes = (long) matrices * rows * columns() / format.blockLength() * format.blockBytes();
        return words instanceof Words.Whole && bytes % CHUNK_BYTES == 0
                ? new Blocks(format.widened(), words, matrices, rows, runs)
                : this;
    }

    public TiledMatrix tiles(TiledMatrix.Format rounding) {
        return widened().decoded(rounding);
    }

    private TiledMatrix decoded(TiledMatrix.Format rounding) {
        return TiledMatrix.decoded(
                rounding,
                matrices,
                rows,
                columns(),
                BlockFormat.RUN,
                format.words(),
                (matrix, row, column, held) -> {
                    Registers<Integer> loaded = load(matrix, row, column >> RUN_BITS);
                    for (@Unroll int i = 0; i < held.length; i++) {
                        held[i] = loaded.get(i);
                    }
                },
                this::decode);
    }

    private void decode(int[] held, float[] elements) {
        Registers<Float> weights = format.weights(Registers.generate(held.length, i -> held[i]));
        for (@Unroll int i = 0; i < BlockFormat.RUN; i++) {
            elements[i] = weights.get(i);
        }
    }
}
