package dev.sugarcube.kernels.fft;

import dev.sugarcube.Comptime;

/** What a kernel does to a line besides transforming it, while it holds all the line's points. */
sealed interface Extra {
    record None() implements Extra {}

    /** Multiplies each point by the root whose exponent is its position times the line's part, before or after the transform. */
    record Twiddle(@Comptime boolean isFirst, Split split, Roots roots) implements Extra {}

    /** Multiplies the transform by the filter's line, and transforms the product's conjugate. */
    record Convolve(Source filter) implements Extra {}

    /** Takes the points for pairs of reals, and gives the reals' spectrum, which has one point more. */
    record Unpack() implements Extra {}
}
