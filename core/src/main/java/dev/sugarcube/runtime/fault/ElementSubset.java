package dev.sugarcube.runtime.fault;

import dev.sugarcube.compiler.analysis.Runs;

/**
 * Some elements of a byte range of an allocation, counted from its start. Those outside it are left out. Equal subsets of
 * one allocation have equal elements.
 */
public record ElementSubset(long allocationBytes, long rangeStart, long rangeEnd, int elementBytes, Runs elements) {
    /** Whether each run passes, as a range of the allocation's bytes. */
    boolean allMatch(Runs.Test test) {
        long length = (rangeEnd - rangeStart) / elementBytes;
        return elements.allMatch((from, to) -> {
            long start = rangeStart + Math.clamp(from, 0, length) * elementBytes;
            long end = rangeStart + Math.clamp(to, 0, length) * elementBytes;
            return start >= end || test.passes(start, end);
        });
    }
}
