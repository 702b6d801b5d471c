package dev.sugarcube.routines.math;

/** How many operands the sweeps try. {@code -Dsugarcube.math.density=100} makes them a hundred times as dense. */
final class Sweep {
    private static final int DENSITY = Integer.getInteger("sugarcube.math.density", 1);

    private Sweep() {}

    static long samples(int usual) {
        return (long) usual * DENSITY;
    }

    /** Returns an odd stride, so that the low bits vary. */
    static int stride(int usual) {
        return (usual / DENSITY) | 1;
    }
}
