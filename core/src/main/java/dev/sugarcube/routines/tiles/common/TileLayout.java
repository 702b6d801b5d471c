package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.compiler.ir.matrix.MatrixFormat;

/**
 * Where a tile's words lie in shared memory, such that the matrix units meet no bank conflicts. For PTX, lines are cut
 * into panels of 16, 32, 64 or 128 bytes whose chunks are swizzled as Hopper's units expect. Elsewhere lines are padded.
 */
public record TileLayout(MatrixFormat format, int lines, int width) {
    private static final int WIDEST_PANEL = 32;

    /** So many chunks cover the banks of shared memory. */
    private static final int BANK_CHUNKS = 8;

    /** The swizzle repeats after this many words, counted from address zero. */
    private static final int SWIZZLE_PERIOD = 256;

    private static final int SWIZZLE_LINES = 8;

    public int lineWords() {
        return format.wordsIn(width);
    }

    public int panelWords() {
        return Math.min(WIDEST_PANEL, Integer.lowestOneBit(lineWords()));
    }

    public int paddedLineWords() {
        return lineWords() + TileHardware.CHUNK_WORDS;
    }

    int words() {
        return TileHardware.units().isPtx()
                ? Math.ceilDiv(lines * lineWords(), SWIZZLE_PERIOD) * SWIZZLE_PERIOD
                : lines * paddedLineWords();
    }

    /**
     * An order of the lines in which the eight items that store their chunks together meet different banks. Short padded lines
     * that are neighbours would not do.
     */
    int lineInTurn(int turn) {
        int chunks = lineWords() / TileHardware.CHUNK_WORDS;
        if (TileHardware.units().isPtx() || (chunks != 2 && chunks != 4)) {
            return turn;
        }
        int together = BANK_CHUNKS / chunks;
        return (turn & -BANK_CHUNKS)
                + Indices.remainder(turn, together) * chunks
                + Indices.divide(Indices.remainder(turn, BANK_CHUNKS), together);
    }

    public int indexOf(int line, int word) {
        if (!TileHardware.units().isPtx()) {
            return line * paddedLineWords() + word;
        }
        int chunks = panelWords() / TileHardware.CHUNK_WORDS;
        int twist =
                Indices.remainder(Indices.divide(line * panelWords(), WIDEST_PANEL), chunks) * TileHardware.CHUNK_WORDS;
        return unswizzledIndexOf(line, word) ^ twist;
    }

    /**
     * The index of a word that lies a constant way ahead of another, in a tile that starts somewhere. As much of that way as the
     * swizzle allows is added last, so that many accesses share a few addresses.
     */
    public int indexAhead(int start, int line, int word, int linesAhead, int wordsAhead) {
        int nearLines = linesAhead % SWIZZLE_LINES;
        int nearWords = wordsAhead % panelWords();
        return start
                + indexOf(line + nearLines, word + nearWords)
                + indexOf(linesAhead - nearLines, wordsAhead - nearWords);
    }

    /**
     * The index of a word within a run, at one instruction's cost. The run's length is a power of two that divides the line's,
     * and it starts at a multiple of that.
     */
    public int indexInRun(int start, int line, int firstWord, int word) {
        if (!TileHardware.units().isPtx()) {
            return start + indexOf(line, firstWord) + word;
        }
        int inPanel = Indices.remainder(word, panelWords());
        return (start + indexOf(line, firstWord + (word - inPanel))) ^ inPanel;
    }

    /** The index of a word at constant distances from another. Whole periods of the swizzle become a constant term. */
    int indexNear(int line, int linesAhead, int word, int wordsAhead) {
        if (!TileHardware.units().isPtx()) {
            return indexOf(line, word) + indexOf(linesAhead, wordsAhead);
        }
        int farLines = linesAhead - linesAhead % SWIZZLE_LINES;
        int farWords = wordsAhead - wordsAhead % panelWords();
        return indexOf(line + (linesAhead - farLines), word + (wordsAhead - farWords))
                + unswizzledIndexOf(farLines, farWords);
    }

    public int unswizzledIndexOf(int line, int word) {
        return (Indices.divide(word, panelWords()) * lines + line) * panelWords()
                + Indices.remainder(word, panelWords());
    }
}
