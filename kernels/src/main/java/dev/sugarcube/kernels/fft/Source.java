package dev.sugarcube.kernels.fft;

import java.io.Serializable;

/** Kernel code that gives the points of numbered lines. It finds a line once for all its points. */
interface Source extends Serializable {
    interface Line extends Serializable {
        Point at(Position position);
    }

    Line line(int number);

    /** A line that zeros follow. It reads without a branch, so that a GPU has all of an item's reads on their way at once. */
    static Line padded(Precision precision, int length, Line line) {
        return position ->
                precision.choose(position.value() < length, line.at(position.atMost(length - 1)), precision.zero());
    }
}
