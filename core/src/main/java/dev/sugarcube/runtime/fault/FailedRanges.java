package dev.sugarcube.runtime.fault;

import dev.sugarcube.SugarcubeException;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SequencedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An allocation's marks: the byte ranges that failed work may have written, each with the cause. */
public final class FailedRanges {
    /** To cut a mark at each shorter run would take more of the heap than a bit for each element does. */
    private static final long LONG_RUN_BYTES = 1 << 14;

    private static final int REMEMBERED_SUBSETS = 64;

    private record Mark(long end, SugarcubeException cause) {}

    private final NavigableMap<Long, Mark> byStart = new TreeMap<>();

    /** Known to have no mark, so that a loop of launches beside marked elements pays for finding theirs once. */
    private final SequencedSet<ElementSubset> cleanSubsets = new LinkedHashSet<>();

    /** The elements within the marks that have been overwritten since. */
    private @Nullable Bitmap overwritten;

    private int elementBytes;

    public @Nullable SugarcubeException causeIn(long start, long end) {
        Map.Entry<Long, Mark> entry = start < end ? byStart.lowerEntry(end) : null;
        for (; entry != null && entry.getValue().end() > start; entry = byStart.lowerEntry(entry.getKey())) {
            if (!isOverwritten(
                    Math.max(start, entry.getKey()),
                    Math.min(end, entry.getValue().end()))) {
                return entry.getValue().cause();
            }
        }
        return null;
    }

    public @Nullable SugarcubeException causeIn(ElementSubset subset) {
        @Nullable SugarcubeException[] cause = {null};
        if (!cleanSubsets.contains(subset)
                && subset.allMatch((start, end) -> (cause[0] = causeIn(start, end)) == null)) {
            rememberClean(subset);
        }
        return cause[0];
    }

    /** Sets the bit of each marked element in a range of bytes. */
    public void addTo(BitSet elements, long start, long end, int size) {
        for (Map.Entry<Long, Mark> entry : byStart.headMap(end).entrySet()) {
            long last = Math.ceilDiv(Math.min(end, entry.getValue().end()), size);
            for (long from = Math.max(start, entry.getKey()) / size; from < last; ) {
                long to = overwritten == null ? last : overwritten.find(true, from, last);
                elements.set((int) from, (int) to);
                from = overwritten == null ? last : overwritten.find(false, to, last);
            }
        }
    }

    private boolean isOverwritten(long start, long end) {
        if (overwritten == null) {
            return false;
        }
        long last = Math.ceilDiv(end, elementBytes);
        return overwritten.find(false, start / elementBytes, last) == last;
    }

    public boolean isEmpty() {
        return byStart.isEmpty();
    }

    public void mark(long start, long end, SugarcubeException cause) {
        if (start < end) {
            cleanSubsets.clear();
            if (overwritten != null) {
                overwritten.set(start / elementBytes, Math.ceilDiv(end, elementBytes), false);
            }
            cut(start, end);
            byStart.put(start, new Mark(end, cause));
        }
    }

    public void clear(long start, long end) {
        cut(start, end);
        dropOverwritten();
    }

    public void clear(ElementSubset subset) {
        if (cleanSubsets.contains(subset)) {
            return;
        }
        subset.allMatch((start, end) -> {
            if (end - start >= LONG_RUN_BYTES) {
                cut(start, end);
            } else {
                bitmapFor(subset).set(start / elementBytes, end / elementBytes, true);
            }
            return true;
        });
        dropOverwritten();
        rememberClean(subset);
    }

    /** An allocation has one type of element. */
    private Bitmap bitmapFor(ElementSubset subset) {
        if (overwritten == null) {
            elementBytes = subset.elementBytes();
            overwritten = new Bitmap(new int[Bitmap.wordsFor(subset.allocationBytes() / elementBytes)]);
        }
        return overwritten;
    }

    private void dropOverwritten() {
        if (overwritten != null) {
            byStart.entrySet()
                    .removeIf(entry ->
                            isOverwritten(entry.getKey(), entry.getValue().end()));
        }
    }

    private void rememberClean(ElementSubset subset) {
        cleanSubsets.add(subset);
        if (cleanSubsets.size() > REMEMBERED_SUBSETS) {
            cleanSubsets.removeFirst();
        }
    }

    private void cut(long start, long end) {
        split(start);
        split(end);
        byStart.subMap(start, end).clear();
    }

    private void split(long at) {
        Map.Entry<Long, Mark> entry = byStart.lowerEntry(at);
        if (entry != null && entry.getValue().end() > at) {
            byStart.put(at, entry.getValue());
            byStart.put(entry.getKey(), new Mark(at, entry.getValue().cause()));
        }
    }
}
