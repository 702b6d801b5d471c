package dev.sugarcube.runtime.tune;

import dev.sugarcube.runtime.stream.KnownSteps;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** The order in which a request's candidates are tried, and what is known of each at some exact sizes. */
final class Ranking {
    enum Verdict {
        /** It has run on scratch arrays without a fault, or there was no way to find out. */
        USABLE,
        /** It has faulted there, or its kernel was refused. Either is too slow to find out at each call. */
        UNUSABLE
    }

    /** Sizes that never repeat must not fill the heap. */
    private static final int MAX_SIZES = 1024;

    /** The indices of all candidates, the best first. */
    final List<Integer> order;

    /** False for an order that was taken only because nothing could be timed at that call. */
    final boolean isFinal;

    /** False if a launch uses a plain Java array or prints, and so can neither be held back nor run on scratch. */
    final boolean isRecordable;

    final KnownSteps knownSteps = new KnownSteps();

    private final Map<List<Long>, AtomicReferenceArray<Verdict>> verdicts = new ConcurrentHashMap<>();

    Ranking(List<Integer> order, boolean isFinal, boolean isRecordable) {
        this.order = order;
        this.isFinal = isFinal;
        this.isRecordable = isRecordable;
    }

    /** By candidate; null where nothing is known. */
    AtomicReferenceArray<Verdict> verdictsAt(List<Long> exactSizes) {
        AtomicReferenceArray<Verdict> known = verdicts.get(exactSizes);
        if (known != null) {
            return known;
        }
        if (verdicts.size() >= MAX_SIZES) {
            verdicts.clear();
        }
        return verdicts.computeIfAbsent(exactSizes, _ -> new AtomicReferenceArray<>(order.size()));
    }
}
