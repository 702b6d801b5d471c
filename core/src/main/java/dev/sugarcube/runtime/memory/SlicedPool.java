package dev.sugarcube.runtime.memory;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.ir.Element;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Cuts blocks from shared pages, best fit first. Freed neighbours merge. */
final class SlicedPool implements Pool {
    private record Page(Storage storage, long number, long bytes, NavigableMap<Long, Gap> gaps) {}

    private record Gap(long bytes, long pageNumber, long offset) implements Comparable<Gap> {
        @Override
        public int compareTo(Gap other) {
            int order = Long.compare(bytes, other.bytes);
            order = order != 0 ? order : Long.compare(pageNumber, other.pageNumber);
            return order != 0 ? order : Long.compare(offset, other.offset);
        }
    }

    private final Pages pages;
    private final Storage.Kind kind;
    private final long pageBytes;
    private final long maxIdleBytes;
    private final Map<Storage, Page> byStorage = new HashMap<>();
    private final NavigableMap<Gap, Page> gaps = new TreeMap<>();
    private long pageCount;
    private long idleBytes;

    /** A page has {@code pageBytes}, or the size of a larger request. Empty ones are kept up to {@code maxIdleBytes}. */
    SlicedPool(Pages pages, Storage.Kind kind, long pageBytes, long maxIdleBytes) {
        this.pages = pages;
        this.kind = kind;
        this.pageBytes = pageBytes;
        this.maxIdleBytes = maxIdleBytes;
    }

    @Override
    public Span take(Element element, long bytes) {
        Map.Entry<Gap, Page> fit = gaps.ceilingEntry(new Gap(bytes, 0, 0));
        if (fit == null) {
            Span whole = pages.allocate(kind, element, bytes, pageBytes);
            Page page = new Page(whole.storage(), ++pageCount, whole.bytes(), new TreeMap<>());
            byStorage.put(page.storage(), page);
            addGap(page, bytes, whole.bytes() - bytes);
            return new Span(page.storage(), 0, bytes);
        }
        Gap gap = fit.getKey();
        Page page = fit.getValue();
        removeGap(page, gap);
        addGap(page, gap.offset() + bytes, gap.bytes() - bytes);
        return new Span(page.storage(), gap.offset(), bytes);
    }

    @Override
    public void give(Span span) {
        Page page = requireNonNull(byStorage.get(span.storage()));
        long start = span.offset();
        long end = start + span.bytes();
        Gap after = page.gaps().get(end);
        if (after != null) {
            removeGap(page, after);
            end += after.bytes();
        }
        Map.Entry<Long, Gap> before = page.gaps().lowerEntry(start);
        if (before != null && before.getKey() + before.getValue().bytes() == start) {
            start = before.getKey();
            removeGap(page, before.getValue());
        }
        addGap(page, start, end - start);
        if (idleBytes > maxIdleBytes) {
            freeIfEmpty(page);
        }
    }

    @Override
    public void trim() {
        List.copyOf(byStorage.values()).forEach(this::freeIfEmpty);
    }

    private void freeIfEmpty(Page page) {
        Gap first = page.gaps().get(0L);
        if (first != null && first.bytes() == page.bytes()) {
            removeGap(page, first);
            byStorage.remove(page.storage());
            pages.free(page.storage());
        }
    }

    private void addGap(Page page, long offset, long bytes) {
        if (bytes > 0) {
            Gap gap = new Gap(bytes, page.number(), offset);
            page.gaps().put(offset, gap);
            gaps.put(gap, page);
            idleBytes += bytes == page.bytes() ? bytes : 0;
        }
    }

    private void removeGap(Page page, Gap gap) {
        page.gaps().remove(gap.offset());
        gaps.remove(gap);
        idleBytes -= gap.bytes() == page.bytes() ? gap.bytes() : 0;
    }
}
