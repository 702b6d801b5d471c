package dev.sugarcube.driver.cpu;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Span;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/**
 * Copies for the buffers that see a Java array as another type, which the JVM cannot do in place. Buffers of one type that
 * overlap share a copy.
 */
final class RetypedCopies {
    private final List<Runnable> writeBacks = new ArrayList<>();

    /** Replaces those buffers' entries in the arrays and their starts. */
    RetypedCopies(Dispatch dispatch, List<Buffer> retyped, Object[] arrays, int[] starts) {
        List<Buffer> left = new ArrayList<>(retyped);
        left.sort((a, b) ->
                Long.compare(dispatch.span(a).offset(), dispatch.span(b).offset()));
        while (!left.isEmpty()) {
            Element element = left.getFirst().element();
            Span first = dispatch.span(left.getFirst());
            List<Buffer> sharing = new ArrayList<>();
            long end = first.offset();
            for (Buffer buffer : left) {
                Span span = dispatch.span(buffer);
                if (buffer.element() == element && span.storage() == first.storage() && span.offset() <= end) {
                    sharing.add(buffer);
                    end = Math.max(end, span.offset() + span.bytes());
                }
            }
            left.removeAll(sharing);
            long bytes = end - first.offset();
            Object copy = Array.newInstance(element.javaType(), Math.toIntExact(bytes / element.bytes()));
            MemorySegment copied = HostArrays.segmentOf(copy);
            copied.copyFrom(first.storage().host().asSlice(first.offset(), bytes));
            for (Buffer buffer : sharing) {
                Span span = dispatch.span(buffer);
                long start = span.offset() - first.offset();
                arrays[buffer.index()] = copy;
                starts[buffer.index()] = (int) (start / element.bytes());
                if (dispatch.mayWrite(buffer)) {
                    writeBacks.add(() -> span.host().copyFrom(copied.asSlice(start, span.bytes())));
                }
            }
        }
    }

    void writeBack() {
        writeBacks.forEach(Runnable::run);
    }
}
