package dev.sugarcube.analysis;

/** A set of indices, as runs of neighbours. */
public interface Runs {
    /** Takes the indices from {@code from} up to, and without, {@code to}. */
    interface Test {
        boolean passes(long from, long to);
    }

    /** Whether every run passes. It stops at the first that does not. Runs may touch or overlap. */
    boolean allMatch(Test test);
}
