package dev.sugarcube.kernels.common;

import dev.sugarcube.Comptime;

/**
 * A length or a stride that is compiled in if it is small. A CPU spends longer entering a loop than on a few iterations,
 * and checks indices once for a whole loop only if their stride is a constant.
 *
 * @param constant the value if it is compiled in, or else zero
 */
public record Size(@Comptime int constant, int value) {
    /** Each value up to this is compiled apart. */
    private static final int MAX_CONSTANT = 16;

    /** For the host. */
    public static Size of(int value) {
        return new Size(value <= MAX_CONSTANT ? value : 0, value);
    }

    /** For a kernel that computes the value. */
    public static Size variable(int value) {
        return new Size(0, value);
    }

    public boolean isConstant() {
        return constant > 0;
    }

    public int get() {
        return isConstant() ? constant : value;
    }
}
