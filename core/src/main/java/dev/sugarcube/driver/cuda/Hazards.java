package dev.sugarcube.driver.cuda;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.driver.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the earlier commands that each command must wait for, from the exact addresses that it touches. The runtime's
 * barriers are not used: CUDA has none between streams, and one would hold up a transfer for unrelated kernels.
 */
final class Hazards {
    private static final int MIN_SWEEP = 64;

    /** Bytes whose last writer and later readers are the same. */
    private static final class Range {
        long end;

        @Nullable
        Step writer;

        final List<Step> readers = new ArrayList<>();
        int readersAtSweep = MIN_SWEEP;

        Range(long end) {
            this.end = end;
        }
    }

    private final NavigableMap<Long, Range> byStart = new TreeMap<>();
    private int rangesAtSweep = MIN_SWEEP;
    private long finished = -1;

    /** Takes note that the steps up to a number need no waiting for. */
    void finishedUpTo(long number) {
        finished = number;
        if (byStart.size() >= rangesAtSweep) {
            byStart.values()
                    .removeIf(range ->
                            !isPending(range.writer) && range.readers.stream().noneMatch(this::isPending));
            rangesAtSweep = Math.max(MIN_SWEEP, 2 * byStart.size());
        }
    }

    boolean isPending(@Nullable Step step) {
        return step != null && step.number > finished;
    }

    void clear() {
        byStart.clear();
    }

    /** Gives the step its needs, the latest first, and remembers what it touches. */
    void add(Step step, Command command) {
        Accesses.forEach(command, (span, writes) -> {
            long start = Memory.addressOf(span);
            if (span.bytes() > 0) {
                touch(step, start, start + span.bytes(), writes);
            }
        });
        step.needs.sort(Step.LATEST_FIRST);
    }

    private void touch(Step step, long start, long end, boolean writes) {
        Range same = byStart.get(start);
        if (same != null && same.end == end) {
            touch(step, same, writes);
            return;
        }
        split(start);
        split(end);
        for (long at = start; at < end; ) {
            Range range = byStart.get(at);
            if (range == null) {
                Long next = byStart.higherKey(at);
                range = new Range(next == null ? end : Math.min(next, end));
                byStart.put(at, range);
            }
            touch(step, range, writes);
            at = range.end;
        }
        if (writes) {
            byStart.subMap(start, false, end, false).clear();
            requireNonNull(byStart.get(start)).end = end;
        }
    }

    private void split(long at) {
        Map.Entry<Long, Range> entry = byStart.lowerEntry(at);
        if (entry != null && entry.getValue().end > at) {
            Range lower = entry.getValue();
            Range upper = new Range(lower.end);
            upper.writer = lower.writer;
            upper.readers.addAll(lower.readers);
            lower.end = at;
            byStart.put(at, upper);
        }
    }

    private void touch(Step step, Range range, boolean writes) {
        need(step, range.writer);
        if (writes) {
            range.readers.forEach(reader -> need(step, reader));
            range.readers.clear();
            range.writer = step;
            return;
        }
        range.readers.add(step);
        if (range.readers.size() >= range.readersAtSweep) {
            range.readers.removeIf(reader -> !isPending(reader));
            range.readersAtSweep = Math.max(MIN_SWEEP, 2 * range.readers.size());
        }
    }

    private void need(Step step, @Nullable Step earlier) {
        if (earlier != null && earlier != step && isPending(earlier)) {
            step.needs.add(earlier);
        }
    }
}
