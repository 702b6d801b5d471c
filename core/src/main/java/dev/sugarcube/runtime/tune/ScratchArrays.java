package dev.sugarcube.runtime.tune;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.TaskKind;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Use;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Scratch memory that takes the place of each of the caller's allocations that a candidate writes. */
final class ScratchArrays implements AutoCloseable {
    /** A copy of the range that candidates use. The rest of the scratch is never touched. */
    private static final class Copy {
        final Element element;

        @Nullable
        Allocation scratch;

        long start = Long.MAX_VALUE;
        long end;

        Copy(Element element) {
            this.element = element;
        }
    }

    private final TuningContext context;
    private final Map<Allocation, Copy> byOriginal = new LinkedHashMap<>();

    ScratchArrays(TuningContext context) {
        this.context = context;
    }

    /** Takes note of a use, so that even the reads before an allocation's first write can be redirected. */
    void expect(Use use, Element element) {
        if (use.writes()) {
            byOriginal.computeIfAbsent(use.allocation(), _ -> new Copy(element));
        }
    }

    Use redirect(Use use, Element element) {
        expect(use, element);
        Copy copy = byOriginal.get(use.allocation());
        if (copy == null) {
            return use;
        }
        if (copy.scratch == null) {
            copy.scratch = context.allocator()
                    .allocate(copy.element, use.allocation().bytes() / element.bytes(), false, false);
        }
        copy.start = Math.min(copy.start, use.start());
        copy.end = Math.max(copy.end, use.end());
        return new Use(copy.scratch, use.start(), use.end(), use.reads(), use.writes(), use.overwrites());
    }

    /** Queues copies of the caller's contents, so that each run starts from them, whatever the last has done. */
    void refresh(TaskStream stream) {
        byOriginal.forEach((original, copy) -> {
            if (copy.scratch != null && copy.start < copy.end) {
                context.transfers()
                        .copy(
                                stream,
                                TaskKind.COPY,
                                Use.reading(original, copy.start, copy.end),
                                Use.overwriting(copy.scratch, copy.start, copy.end));
            }
        });
    }

    @Override
    public void close() {
        for (Copy copy : byOriginal.values()) {
            if (copy.scratch != null) {
                context.scheduler().close(copy.scratch);
            }
        }
    }
}
