package dev.sugarcube.runtime.keep;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stretch of a {@link ColumnCopy}. Two are equal if they hold the same slots in the same order. */
sealed interface Part {
    int length();

    void gather(Object column, int start);

    void scatter(Object column, int start);

    /** The elements of some arrays of primitives, one array after another. */
    record Elements(List<Kept> rows, int length) implements Part {
        static Elements of(List<Kept> rows) {
            return new Elements(
                    rows,
                    rows.stream().mapToInt(row -> Array.getLength(row.host)).sum());
        }

        @Override
        public void gather(Object column, int start) {
            int next = start;
            for (Kept row : rows) {
                System.arraycopy(row.twin(), 0, column, next, Array.getLength(row.host));
                next += Array.getLength(row.host);
            }
        }

        @Override
        public void scatter(Object column, int start) {
            int next = start;
            for (Kept row : rows) {
                System.arraycopy(column, next, row.twinToWrite(), 0, Array.getLength(row.host));
                next += Array.getLength(row.host);
            }
        }
    }

    /** A primitive field of some objects. A null stands for an element that no kernel uses. */
    record OfField(List<@Nullable Kept> rows, Slot slot) implements Part {
        @Override
        public int length() {
            return rows.size();
        }

        @Override
        public void gather(Object column, int start) {
            for (int i = 0; i < rows.size(); i++) {
                Kept row = rows.get(i);
                if (row != null) {
                    slot.gather(row.twin(), column, start + i);
                }
            }
        }

        @Override
        public void scatter(Object column, int start) {
            for (int i = 0; i < rows.size(); i++) {
                Kept row = rows.get(i);
                if (row != null) {
                    slot.scatter(column, start + i, row.twinToWrite());
                }
            }
        }
    }

    /** A segment or an NIO buffer, as elements of one layout. */
    record Memory(Kept memory, ValueLayout layout, int length) implements Part {
        @Override
        public void gather(Object column, int start) {
            MemorySegment.copy(MemoryContents.memoryOf(memory.twin()), layout, 0, column, start, length);
        }

        @Override
        public void scatter(Object column, int start) {
            MemorySegment.copy(column, start, MemoryContents.toWrite(memory, layout), layout, 0, length);
        }
    }

    /** An array of numbers that can only change with the data's references. */
    record Constant(Object values) implements Part {
        @Override
        public int length() {
            return Array.getLength(values);
        }

        @Override
        public void gather(Object column, int start) {
            System.arraycopy(values, 0, column, start, length());
        }

        @Override
        public void scatter(Object column, int start) {}
    }
}
