package dev.sugarcube.ir;

import java.util.List;

/** An array of constant length, private to an item. Compared by identity. */
public final class LocalArray implements Memory {
    private final Type type;
    private final int length;
    private final List<Constant> table;

    /** An array whose contents are undefined until it is stored to. */
    public LocalArray(Type type, int length) {
        this.type = type;
        this.length = length;
        this.table = List.of();
    }

    /** A constant table, which is never stored to. */
    public LocalArray(Type type, List<Constant> table) {
        this.type = type;
        this.length = table.size();
        this.table = List.copyOf(table);
    }

    @Override
    public Element element() {
        return Element.of(type);
    }

    public int length() {
        return length;
    }

    /** The contents of a constant table; empty for any other array. */
    public List<Constant> table() {
        return table;
    }
}
