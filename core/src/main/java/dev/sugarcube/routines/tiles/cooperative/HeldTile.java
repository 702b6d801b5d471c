package dev.sugarcube.routines.tiles.cooperative;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.Factor;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.PackedElements;
import dev.sugarcube.routines.tiles.common.Place;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.Source;
import dev.sugarcube.routines.tiles.common.TileHardware;

/**
 * A left factor in registers, such as the queries of attention. That leaves a small shared memory to the
 * pipelines. Each subgroup holds the fragments of its own rows, one step of depth after another.
 */
public final class HeldTile implements Factor {
    /** Half of what an accumulator may take. */
    private static final int MAX_WORDS_PER_ITEM = 64;

    private static final int WORDS = TileHardware.CHUNK_WORDS;

    final float[] fragments;
    private final Source source;
    private final int rows;
    private final int columns;

    /** Only where the kernel works on rows is it known which rows a subgroup will multiply. */
    public static boolean suits(Item item, MatrixFormat format, int rows, int columns) {
        return FragmentFacts.holdsTiles()
                && TileHardware.needs(TileHardware.WHOLE_ROWS)
                && !TileHardware.needs(TileHardware.SHARED_TILES)
                && format.isNarrow()
                && rows % (item.groupSize() / 2) == 0
                && format.wordsIn(rows * columns) <= MAX_WORDS_PER_ITEM * item.groupSize()
                && FragmentFacts.suit(item.groupSize())
                && FragmentFacts.multiply(format.code());
    }

    public HeldTile(Item item, Source source, int rows, int columns, Place place) {
        this.source = source;
        this.rows = rows;
        this.columns = columns;
        Block block = Block.of(item, rows, columns);
        int depth = FragmentFacts.depthOf(format().code());
        this.fragments = TileHardware.ownFloats(block.down() * columns / depth);
        MatrixBatch.Window window = source.read(place, rows, columns);
        Staging staging = new Staging(item, format(), source.isColumnMajor);
        int chunks = staging.lines * staging.lineChunks;
        int lanes = FragmentFacts.lanes();
        int each = Math.ceilDiv(chunks, lanes);
        int[] words = TileHardware.ownWords(fragments.length * each * WORDS);
        // All loads start before the first is awaited. Spare lanes repeat the chunks of others.
        for (@Unroll int i = 0; i < fragments.length * each; i++) {
            int chunk = Indices.remainder(Indices.remainder(item.localIndex(), lanes) + i % each * lanes, chunks);
            int row = block.row() + i / each % block.down() * FragmentFacts.rows();
            int column = i / each / block.down() * depth;
            load(
                    words,
                    i * WORDS,
                    window,
                    (source.isColumnMajor ? column : row) + Indices.divide(chunk, staging.lineChunks),
                    (source.isColumnMajor ? row : column)
                            + format().elementsIn(Indices.remainder(chunk, staging.lineChunks) * WORDS));
        }
        for (@Unroll int i = 0; i < fragments.length; i++) {
            int first = i * each * WORDS;
            staging.pass(fragments, i, () -> {
                for (@Unroll int own = 0; own < each; own++) {
                    int chunk = Indices.remainder(item.localIndex(), lanes) + own * lanes;
                    int at = first + own * WORDS;
                    if (chunks >= lanes || chunk < chunks) {
                        int index = staging.indexOf(
                                Indices.divide(chunk, staging.lineChunks),
                                Indices.remainder(chunk, staging.lineChunks) * WORDS);
                        TileHardware.storeWords(
                                staging.memory, index, WORDS, words[at], words[at + 1], words[at + 2], words[at + 3]);
                    }
                }
            });
        }
    }

    private void load(int[] words, int first, MatrixBatch.Window window, int line, int element) {
        if (source.isAligned) {
            RegisterCopier.loadIfInside(words, first, source, window, line, 0, element);
            return;
        }
        for (@Unroll int i = 0; i < WORDS; i++) {
            words[first + i] = PackedElements.assemble(
                    format(), i, (next, part) -> source.loadOrZero(window, line, element + next, part));
        }
    }

    @Override
    public int rows() {
        return rows;
    }

    @Override
    public int columns() {
        return columns;
    }

    @Override
    public MatrixFormat format() {
        return source.format();
    }

    @Override
    public SharedTile shared() {
        TileHardware.need(TileHardware.SHARED_TILES);
        throw new IllegalStateException("The kernel is compiled again, with no tile in registers");
    }
}
