package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import java.util.function.IntUnaryOperator;

/**
 * Makes the neighbouring elements of a line that fill one chunk or more, in two steps: it loads some words, and later
 * decodes them. Nothing waits for the loads in between.
 */
public interface Runs {
    /** A run inside a matrix, of which only the first {@code length} elements may exist. */
    record Run(int matrix, int line, int first, int length) {}

    /** In elements. */
    int length();

    /** How many words lie between the steps. */
    int heldWords();

    void load(Run run, int[] held);

    /** Gives each of the words that the run takes in a tile, by its number. */
    IntUnaryOperator decode(Run run, int[] held, MatrixFormat format);
}
