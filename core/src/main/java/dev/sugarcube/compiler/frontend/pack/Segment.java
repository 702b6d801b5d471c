package dev.sugarcube.compiler.frontend.pack;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.abi.HostArrays;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.Buffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A captured {@link MemorySegment} or NIO buffer, which a launch copies to a column.
 *
 * @param position its place among the launch's objects
 * @param isBigEndian the order in which it holds the column's elements
 */
public record Segment(int position, Column column, boolean isBigEndian) {
    private MemorySegment memory(@Nullable Object[] captured) {
        return memoryOf(object(captured));
    }

    Object object(@Nullable Object[] captured) {
        return requireNonNull(captured[position]);
    }

    /** All of a segment or a buffer. */
    public static MemorySegment memoryOf(Object object) {
        return object instanceof Buffer buffer
                ? MemorySegment.ofBuffer(buffer.duplicate().clear())
                : (MemorySegment) object;
    }

    /** Like {@link #memoryOf}, but also for an array of numbers. Null for any other object. */
    public static @Nullable MemorySegment memoryIfAny(@Nullable Object object) {
        if (object instanceof MemorySegment || object instanceof Buffer) {
            return memoryOf(object);
        }
        return object == null
                        || !object.getClass().isArray()
                        || object instanceof Object[]
                        || object instanceof boolean[]
                ? null
                : HostArrays.segmentOf(object);
    }

    ValueLayout layout() {
        ValueLayout layout = switch (column.buffer.element()) {
            case BOOLEAN, BYTE -> ValueLayout.JAVA_BYTE;
            case SHORT -> ValueLayout.JAVA_SHORT_UNALIGNED;
            case CHAR -> ValueLayout.JAVA_CHAR_UNALIGNED;
            case INT -> ValueLayout.JAVA_INT_UNALIGNED;
            case LONG -> ValueLayout.JAVA_LONG_UNALIGNED;
            case FLOAT -> ValueLayout.JAVA_FLOAT_UNALIGNED;
            case DOUBLE -> ValueLayout.JAVA_DOUBLE_UNALIGNED;
        };
        return layout.withOrder(isBigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }

    int length(@Nullable Object[] captured) {
        return ObjectList.requireFit(
                memory(captured).byteSize() / column.buffer.element().bytes(), column.name);
    }

    void read(@Nullable Object[] captured, Holders holders, Object array) {
        MemorySegment.copy(holders.memoryOf(object(captured), null), layout(), 0, array, 0, length(captured));
    }

    void storeChanges(@Nullable Object[] captured, Holders holders, Object now, Object earlier) {
        MemorySegment memory = holders.memoryOf(object(captured), layout());
        ValueLayout layout = layout();
        IntPredicate changed = PlainArrays.differences(now, earlier);
        PlainArrays.forEachRun(
                changed,
                0,
                length(captured),
                (from, to) -> MemorySegment.copy(now, from, memory, layout, from * layout.byteSize(), to - from));
    }

    /** One that shares memory with anything else that the kernel uses, where either is written. Null if none does. */
    public static @Nullable String findOverlap(ObjectGraph graph, @Nullable Object[] captured) {
        for (Segment segment : graph.layout.segments) {
            if (segment.overlaps(graph, captured)) {
                return segment.column.name;
            }
        }
        return null;
    }

    private boolean overlaps(ObjectGraph graph, @Nullable Object[] captured) {
        MemorySegment memory = memory(captured);
        for (Segment other : graph.layout.segments) {
            if (other.position != position
                    && column.isWritten
                    && memory.asOverlappingSlice(other.memory(captured)).isPresent()) {
                return true;
            }
        }
        for (PackedLayout.Unpacked other :
                memory.isNative() ? List.<PackedLayout.Unpacked>of() : graph.layout.unpacked) {
            if ((column.isWritten || other.isWritten()) && isIn(memory, captured[other.position()], other.isMatrix())) {
                return true;
            }
        }
        for (Table table : memory.isNative() ? List.<Table>of() : graph.layout.tables) {
            if (table.elements != null
                    && (column.isWritten || table.elements.isWritten)
                    && isIn(memory, graph.rowsOf(table).list.objects, true)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isIn(MemorySegment memory, @Nullable Object array, boolean isNested) {
        if (array instanceof Object[] rows) {
            return isNested && Arrays.stream(rows).anyMatch(row -> isIn(memory, row, true));
        }
        MemorySegment other = array != null && array.getClass().isArray() ? memoryIfAny(array) : null;
        return other != null && memory.asOverlappingSlice(other).isPresent();
    }
}
