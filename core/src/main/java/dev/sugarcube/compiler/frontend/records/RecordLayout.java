package dev.sugarcube.compiler.frontend.records;

import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.ir.Element;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The numbers of a record class, with those of nested records in their place. There is one instance for each class. */
public final class RecordLayout {
    /** A record, or one of its components. */
    public sealed interface Part {
        /** The components' names from the outermost record to here, with dots between them. */
        String name();
    }

    /** A record, with a part for each of its fields. They are in the order of its components. */
    public record Nested(String name, Class<?> type, List<Field> fields, List<Part> parts) implements Part {}

    /**
     * A component of a primitive type or of an enum.
     *
     * @param index its place among all columns
     */
    public record Column(String name, Class<?> type, int index) implements Part {
        /** How it lies in an array: a boolean as a byte, a char as a short, and an enum's ordinal as an int. */
        public Element element() {
            Element own = type.isEnum() ? Element.INT : Element.of(type);
            return own == Element.BOOLEAN ? Element.BYTE : own == Element.CHAR ? Element.SHORT : own;
        }

        /** How many ints hold it. */
        public int words() {
            return Math.ceilDiv(element().bytes(), Integer.BYTES);
        }

        /** The start of a message, which the number ends. */
        public String describeBadOrdinal() {
            return "The column " + name + " holds no ordinal of " + type.getSimpleName() + ", but ";
        }

        public String fixForOrdinal() {
            return "store only numbers from 0 to " + (type.getEnumConstants().length - 1) + " in that column.";
        }
    }

    public static final String FIX_FOR_NULL = "store a value there, and mark it as absent with a boolean component.";

    /** More would pass the size of a method that the JVM loads, and no kernel could hold such a record. */
    private static final int MAX_COLUMNS = 1024;

    private static final ClassValue<RecordLayout> LAYOUTS = new ClassValue<>() {
        @Override
        protected RecordLayout computeValue(Class<?> type) {
            return new RecordLayout(type);
        }
    };

    private final Class<?> type;
    private final List<Column> columns;
    private final Nested root;
    private final int words;
    private final Set<Class<?>> recordClasses = new HashSet<>();
    private volatile @Nullable ColumnLoops loops;

    private RecordLayout(Class<?> type) {
        if (!type.isRecord()) {
            throw Refusal.ownCause(
                    type.getTypeName() + " is not a record",
                    "name a record class whose components are numbers, booleans, enums and other such records.");
        }
        this.type = type;
        List<Column> found = new ArrayList<>();
        this.root = nested("", type, List.of(), found);
        this.columns = List.copyOf(found);
        this.words = columns.stream().mapToInt(Column::words).sum();
        if (columns.isEmpty()) {
            throw Refusal.ownCause(type.getSimpleName() + " has no numbers to put in columns", "give it a component.");
        }
    }

    /** Refuses any class but a record of primitives, enums and other such records. */
    public static RecordLayout of(Class<?> type) {
        return LAYOUTS.get(type);
    }

    private Nested nested(String name, Class<?> record, List<Class<?>> outer, List<Column> found) {
        List<Class<?>> chain = new ArrayList<>(outer);
        chain.add(record);
        recordClasses.add(record);
        List<Field> fields = new ArrayList<>();
        List<Part> parts = new ArrayList<>();
        for (RecordComponent component : record.getRecordComponents()) {
            String path = (name.isEmpty() ? "" : name + ".") + component.getName();
            Class<?> held = component.getType();
            requireFlat(path, component, chain);
            fields.add(open(Linker.field(record, component.getName())));
            if (held.isRecord()) {
                parts.add(nested(path, held, chain, found));
            } else if (found.size() < MAX_COLUMNS) {
                found.add(new Column(path, held, found.size()));
                parts.add(found.getLast());
            } else {
                throw Refusal.tooLarge(
                        type.getSimpleName() + " has more than " + MAX_COLUMNS + " numbers",
                        "keep long runs of numbers in an array of their own.");
            }
        }
        return new Nested(name, record, List.copyOf(fields), List.copyOf(parts));
    }

    private void requireFlat(String path, RecordComponent component, List<Class<?>> outer) {
        Class<?> held = component.getType();
        String what = "The component " + path + " of " + type.getSimpleName() + " cannot lie in a column: ";
        if (component.getGenericType() instanceof TypeVariable<?> variable) {
            throw Refusal.ownCause(
                    what + "its type is the variable " + variable.getName(),
                    "declare a record that names the type, such as float for Float.");
        }
        if (outer.contains(held)) {
            throw Refusal.ownCause(
                    what + "it makes " + held.getSimpleName() + " contain itself",
                    "keep the other record's index in an int.");
        }
        if (held.isEnum() && held.getEnumConstants().length == 0) {
            throw Refusal.ownCause(what + held.getSimpleName() + " has no constants", "remove the component.");
        }
        if (!held.isPrimitive() && !held.isEnum() && !held.isRecord()) {
            throw Refusal.ownCause(
                    what + "its type is " + held.getSimpleName() + ", which is no primitive type, enum or record",
                    "use one of those, or keep the values in an array and their index in the record.");
        }
    }

    private static Field open(Field field) {
        Class<?> owner = field.getDeclaringClass();
        if (!field.trySetAccessible()) {
            throw Refusal.ownCause(
                    "Sugarcube cannot read " + owner.getSimpleName() + ", because " + owner.getModule()
                            + " does not open the package " + owner.getPackageName(),
                    "add \"opens " + owner.getPackageName() + ";\" to its module-info.java.");
        }
        return field;
    }

    public Class<?> type() {
        return type;
    }

    public Nested root() {
        return root;
    }

    public List<Column> columns() {
        return columns;
    }

    /** This class, and those of its nested records. */
    public Set<Class<?>> recordClasses() {
        return Set.copyOf(recordClasses);
    }

    /** An array of its element for each column. */
    public Object[] newColumns(int length) {
        Object[] arrays = new Object[columns.size()];
        for (Column column : columns) {
            arrays[column.index()] = Array.newInstance(column.element().javaType(), length);
        }
        return arrays;
    }

    /**
     * Puts the numbers of some records at the start of arrays like those of {@link #newColumns}.
     *
     * @throws NullPointerException that names the record and the component, if one is null
     */
    public void pack(Object[] records, int from, int count, Object[] arrays) {
        try {
            loops().pack(records, from, count, arrays);
        } catch (NullPointerException e) {
            for (int i = from; i < from + count; i++) {
                requirePresent(records[i], records.length == 1 ? "" : " at index " + i);
            }
            throw e;
        }
    }

    /**
     * Makes some records from the start of the columns' arrays.
     *
     * @throws IllegalStateException if an enum's column holds no ordinal
     */
    public void unpack(Object[] arrays, Object[] records, int from, int count) {
        loops().unpack(arrays, records, from, count);
    }

    public Object unpackOne(Object[] arrays) {
        Object[] record = new Object[1];
        unpack(arrays, record, 0, 1);
        return record[0];
    }

    /** How many ints hold a record. */
    public int words() {
        return words;
    }

    /** A record as a run of ints. A long or a double takes two, its low half first. */
    public int[] toWords(@Nullable Object record) {
        int[] all = new int[words];
        try {
            loops().toWords(record, all);
        } catch (NullPointerException e) {
            requirePresent(record, "");
            throw e;
        }
        return all;
    }

    /** The reverse of {@link #toWords}. It asks for the words in their order. */
    public Object fromWords(IntUnaryOperator word) {
        return loops().fromWords(word);
    }

    private ColumnLoops loops() {
        ColumnLoops known = loops;
        if (known == null) {
            known = ColumnLoops.generate(this);
            loops = known;
        }
        return known;
    }

    private void requirePresent(@Nullable Object record, String where) {
        Part absent = firstNull(root, record);
        if (absent != null) {
            throw new NullPointerException(describeNull(absent, where) + ".\nFix: " + FIX_FOR_NULL);
        }
    }

    private static @Nullable Part firstNull(Part part, @Nullable Object value) {
        Part absent = value == null ? part : null;
        if (value != null && part instanceof Nested(var _, var _, var fields, var parts)) {
            for (int i = 0; absent == null && i < parts.size(); i++) {
                absent = firstNull(parts.get(i), RecordMaker.read(fields.get(i), value));
            }
        }
        return absent;
    }

    /** Takes a text that says which record it is, after a space, or an empty one. */
    public String describeNull(Part part, String where) {
        return (part.name().isEmpty() ? "The " : "The component " + part.name() + " of the ") + type.getSimpleName()
                + where + " is null, which a column cannot hold";
    }
}
