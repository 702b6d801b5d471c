package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.runtime.array.DeviceArrays;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One array on the device: a kept array of primitives, the rows of a matrix, or a buffer of packed data. */
final class ColumnCopy extends DeviceCopy {
    final List<Part> parts;

    /** How many layouts use it. An array that a kernel captures counts for good. */
    int users;

    private final Consumer<ColumnCopy> closed;

    ColumnCopy(DeviceArrays device, Element element, List<Part> parts, Consumer<ColumnCopy> closed) {
        super(device, List.of(element), parts.stream().mapToInt(Part::length).sum());
        this.parts = parts;
        this.closed = closed;
        for (Part part : parts) {
            switch (part) {
                case Part.Elements(var rows, var _) -> cover(rows, null);
                case Part.OfField(var rows, var slot) -> cover(rows, slot.field);
                case Part.Memory(var memory, var _, var _) -> cover(List.of(memory), null);
                case Part.Constant _ -> {}
            }
        }
    }

    /** The one array that it holds, if that is all. */
    private @Nullable Kept onlyRow() {
        return parts.size() == 1 && parts.getFirst() instanceof Part.Elements(var rows, var _) && rows.size() == 1
                ? rows.getFirst()
                : null;
    }

    @Override
    Object[] gather() {
        Kept row = onlyRow();
        if (row != null) {
            return new Object[] {row.twin()};
        }
        Object column = Array.newInstance(element(0).javaType(), length);
        int start = 0;
        for (Part part : parts) {
            part.gather(column, start);
            start += part.length();
        }
        return new Object[] {column};
    }

    @Override
    void scatter(Object[] values) {
        Kept row = onlyRow();
        if (row != null) {
            row.replaceTwin(values[0]);
            return;
        }
        int start = 0;
        for (Part part : parts) {
            part.scatter(values[0], start);
            start += part.length();
        }
    }

    @Override
    boolean holds(@Nullable Field field) {
        for (Part part : parts) {
            if (part instanceof Part.OfField(var _, var own)
                    ? own.field.equals(field)
                    : field == null && !(part instanceof Part.Constant)) {
                return true;
            }
        }
        return false;
    }

    /** Ends one layout's use. */
    void release() {
        if (--users == 0 && !isClosed() && flush(false) == null) {
            close();
        }
    }

    @Override
    public void close() {
        super.close();
        closed.accept(this);
    }
}
