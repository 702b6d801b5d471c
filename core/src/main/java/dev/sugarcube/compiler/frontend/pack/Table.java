package dev.sugarcube.compiler.frontend.pack;

import dev.sugarcube.compiler.frontend.value.TableId;
import java.lang.reflect.Field;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The columns of the objects of one class. It has only those that the kernel uses, and grows as that is compiled. */
public final class Table {
    public final TableId id;

    /** Of the captured variable that leads here. */
    public final String origin;

    /** Those of the primitive fields. */
    public final Map<Field, Column> fields = new LinkedHashMap<>();

    /** For arrays: where each one's elements start among those of all, and how many they are. */
    public @Nullable Column starts;

    public @Nullable Column lengths;

    /** For arrays of primitives. */
    public @Nullable Column elements;

    /** Whether the kernel changes its objects or compares them with {@code ==}, so that each must have no other row. */
    public boolean needsIdentity;

    final int index;

    Table(int index, TableId id, String origin) {
        this.index = index;
        this.id = id;
        this.origin = origin;
    }

    public Class<?> type() {
        return id.type();
    }
}
