package dev.sugarcube.routines.tiles.cooperative;

import dev.sugarcube.compiler.ir.matrix.Fragments;

/** The device's {@link Fragments} for a kernel, in which each call is a constant. A format is given by its code. */
@SuppressWarnings({"UnusedVariable", "DoNotCallSuggester"})
public final class FragmentFacts {
    private FragmentFacts() {}

    public static boolean suit(int groupSize) {
        throw missing();
    }

    static boolean holdsTiles() {
        throw missing();
    }

    static int rows() {
        throw missing();
    }

    static int columns() {
        throw missing();
    }

    static int lanes() {
        throw missing();
    }

    static int depthOf(int factors) {
        throw missing();
    }

    static boolean multiply(int factors) {
        throw missing();
    }

    static boolean convertTo(int factors) {
        throw missing();
    }

    static int placeOf(int lane, int element) {
        throw missing();
    }

    private static IllegalStateException missing() {
        return new IllegalStateException("Only compiled code has cooperative matrices");
    }
}
