package dev.sugarcube.compiler.analysis;

import java.util.List;

/** A set of indices, as runs of neighbours. */
public interface Runs {
    /** Takes the indices from {@code from} up to, and without, {@code to}. */
    interface Test {
        boolean passes(long from, long to);
    }

    record Union(List<? extends Runs> parts) implements Runs {
        @Override
        public boolean allMatch(Test test) {
            return parts.stream().allMatch(part -> part.allMatch(test));
        }
    }

    /** Whether every run passes. It stops at the first that does not. Runs may touch or overlap. */
    boolean allMatch(Test test);
}
