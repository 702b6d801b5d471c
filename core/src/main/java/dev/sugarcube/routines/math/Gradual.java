package dev.sugarcube.routines.math;

/** Operations that keep subnormals on every device. Those that the other classes here write out are free to flush them. */
final class Gradual {
    private Gradual() {}

    static float multiply(float a, float b) {
        return a * b;
    }

    static float fma(float a, float b, float c) {
        return Math.fma(a, b, c);
    }
}
