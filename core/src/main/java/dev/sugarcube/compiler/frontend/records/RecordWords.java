package dev.sugarcube.compiler.frontend.records;

import dev.sugarcube.compiler.frontend.records.RecordLayout.Column;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** A record as a run of ints, on the host. A long or a double takes two, its low half first. */
public final class RecordWords {
    private RecordWords() {}

    public static int count(RecordLayout layout) {
        return layout.columns().stream().mapToInt(RecordWords::count).sum();
    }

    public static int count(Column column) {
        return Math.ceilDiv(column.element().bytes(), Integer.BYTES);
    }

    public static int[] of(RecordLayout layout, @Nullable Object record) {
        Object[] arrays = layout.newColumns(1);
        layout.pack(new Object[] {record}, 0, 1, arrays);
        int[] words = new int[count(layout)];
        int next = 0;
        for (Column column : layout.columns()) {
            long bits = switch (arrays[column.index()]) {
                case float[] floats -> Float.floatToRawIntBits(floats[0]);
                case double[] doubles -> Double.doubleToRawLongBits(doubles[0]);
                case Object integers -> Array.getLong(integers, 0);
            };
            for (int half = 0; half < count(column); half++) {
                words[next++] = (int) (bits >> (Integer.SIZE * half));
            }
        }
        return words;
    }
}
