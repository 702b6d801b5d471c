package dev.sugarcube.runtime.fault;

import dev.sugarcube.compiler.analysis.Runs;
import dev.sugarcube.runtime.stream.Use;

/** Some elements of a use, counted from its first. Those that lie outside it are left out. Equal parts have equal elements. */
public record ElementSubset(Use use, int elementBytes, Runs elements) {
    /** Whether each run passes, as a range of the allocation's bytes. */
    boolean allMatch(Runs.Test test) {
        long length = use.bytes() / elementBytes;
        return elements.allMatch((from, to) -> {
            long start = use.start() + Math.clamp(from, 0, length) * elementBytes;
            long end = use.start() + Math.clamp(to, 0, length) * elementBytes;
            return start >= end || test.passes(start, end);
        });
    }
}
