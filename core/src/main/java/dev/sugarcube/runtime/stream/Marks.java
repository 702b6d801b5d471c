package dev.sugarcube.runtime.stream;

import dev.sugarcube.SugarcubeException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The byte ranges of an allocation that failed work may have written, each with the cause. */
final class Marks {
    private record Mark(long end, SugarcubeException cause) {}

    private final NavigableMap<Long, Mark> byStart = new TreeMap<>();

    @Nullable
    SugarcubeException causeIn(long start, long end) {
        Map.Entry<Long, Mark> last = start < end ? byStart.lowerEntry(end) : null;
        return last != null && last.getValue().end() > start ? last.getValue().cause() : null;
    }

    boolean isEmpty() {
        return byStart.isEmpty();
    }

    void mark(long start, long end, SugarcubeException cause) {
        if (start < end) {
            clear(start, end);
            byStart.put(start, new Mark(end, cause));
        }
    }

    void clear(long start, long end) {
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
