package dev.sugarcube.runtime.tune;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Use;
import dev.sugarcube.runtime.stream.Work;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Scratch memory that takes the place of each of the caller's allocations that a candidate writes. */
final class StandIns implements AutoCloseable {
    /** A copy of the range that candidates use. The rest of the scratch is never touched. */
    private static final class StandIn {
        final Element element;

        @Nullable
        Allocation scratch;

        long start = Long.MAX_VALUE;
        long end;

        StandIn(Element element) {
            this.element = element;
        }
    }

    private final Stage stage;
    private final Map<Allocation, StandIn> byOriginal = new LinkedHashMap<>();

    StandIns(Stage stage) {
        this.stage = stage;
    }

    /** Takes note of a use, so that even the reads before an allocation's first write can be redirected. */
    void expect(Use use, Element element) {
        if (use.writes()) {
            byOriginal.computeIfAbsent(use.allocation(), _ -> new StandIn(element));
        }
    }

    Use redirect(Use use, Element element) {
        expect(use, element);
        StandIn standIn = byOriginal.get(use.allocation());
        if (standIn == null) {
            return use;
        }
        if (standIn.scratch == null) {
            standIn.scratch = stage.allocator()
                    .allocate(standIn.element, use.allocation().bytes() / element.bytes(), false, false);
        }
        standIn.start = Math.min(standIn.start, use.start());
        standIn.end = Math.max(standIn.end, use.end());
        return new Use(standIn.scratch, use.start(), use.end(), use.reads(), use.writes(), use.overwrites());
    }

    /** Queues copies of the caller's contents, so that each run starts from them, whatever the last has done. */
    void refresh(TaskStream stream) {
        byOriginal.forEach((original, standIn) -> {
            if (standIn.scratch != null && standIn.start < standIn.end) {
                stage.transfers()
                        .copy(
                                stream,
                                Work.COPY,
                                Use.reading(original, standIn.start, standIn.end),
                                Use.overwriting(standIn.scratch, standIn.start, standIn.end));
            }
        });
    }

    @Override
    public void close() {
        for (StandIn standIn : byOriginal.values()) {
            if (standIn.scratch != null) {
                stage.scheduler().close(standIn.scratch);
            }
        }
    }
}
