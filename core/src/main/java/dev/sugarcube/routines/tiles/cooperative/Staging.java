package dev.sugarcube.routines.tiles.cooperative;

import dev.sugarcube.Item;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.TileHardware;

/**
 * Room for one left factor of narrow elements on its way from registers to registers. Each subgroup has its own, and so waits
 * for no other.
 */
final class Staging {
    /** A line of two chunks has one of padding, against bank conflicts. */
    private static final int PADDED_CHUNKS = 3;

    final int[] memory;
    final int lines;
    final int lineChunks;
    private final Item item;
    private final MatrixFormat format;
    private final boolean isColumnMajor;
    private final int firstChunk;

    Staging(Item item, MatrixFormat format, boolean isColumnMajor) {
        int rows = FragmentFacts.rows();
        int depth = FragmentFacts.depthOf(format.code());
        int chunks = Math.max(rows * pitchOf(format, depth), depth * pitchOf(format, rows));
        int subgroups = item.groupSize() / FragmentFacts.lanes();
        this.item = item;
        this.format = format;
        this.isColumnMajor = isColumnMajor;
        this.lines = isColumnMajor ? depth : rows;
        this.lineChunks = format.wordsIn(isColumnMajor ? rows : depth) / TileHardware.CHUNK_WORDS;
        this.memory = TileHardware.scratchWords(item, subgroups * chunks * TileHardware.CHUNK_WORDS);
        this.firstChunk = Block.subgroupOf(item) * chunks;
    }

    private static int pitchOf(MatrixFormat format, int width) {
        return format.wordsIn(width) == TileHardware.CHUNK_WORDS ? 1 : PADDED_CHUNKS;
    }

    private int pitch() {
        return lineChunks == 1 ? 1 : PADDED_CHUNKS;
    }

    int indexOf(int line, int word) {
        return (firstChunk + line * pitch()) * TileHardware.CHUNK_WORDS + word;
    }

    /** Makes a factor of what the subgroup stores. */
    void pass(float[] lefts, int index, Runnable stores) {
        TileHardware.subgroupBarrier(item);
        stores.run();
        TileHardware.subgroupBarrier(item);
        TileHardware.loadFragment(
                lefts, memory, index, format.code(), TileHardware.LEFT, firstChunk, pitch(), isColumnMajor);
    }
}
