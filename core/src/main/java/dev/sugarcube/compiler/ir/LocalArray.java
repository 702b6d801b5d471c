package dev.sugarcube.compiler.ir;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An array of constant length, private to an item or shared by a group. Compared by identity. */
public final class LocalArray implements Memory {
    private final Element declared;
    private final int length;
    private final List<Constant> table;
    private final boolean isShared;
    private final boolean isOfTile;
    private final boolean isCleared;
    private @Nullable String name;

    private LocalArray(
            Element declared, int length, List<Constant> table, boolean isShared, boolean isOfTile, boolean isCleared) {
        this.isCleared = isCleared;
        this.isOfTile = isOfTile;
        this.declared = declared;
        this.length = length;
        this.table = table;
        this.isShared = isShared;
    }

    /** A private array whose contents are undefined until it is stored to. */
    public LocalArray(Type type, int length) {
        this(Element.of(type), length, List.of(), false, false, false);
    }

    /** A constant table, which is never stored to. */
    public LocalArray(Type type, List<Constant> table) {
        this(Element.of(type), table.size(), List.copyOf(table), false, false, false);
    }

    /** A private array that the code fills where it is made, and that no later iteration of a loop round that place reads. */
    public static LocalArray cleared(Type type, int length) {
        return new LocalArray(Element.of(type), length, List.of(), false, false, true);
    }

    /** An array of which each group has one. */
    public static LocalArray shared(Type type, int length) {
        return shared(Element.of(type), length);
    }

    /** The same for a Java array. Each element that is narrower than an int takes a whole one. */
    public static LocalArray shared(Element declared, int length) {
        return new LocalArray(declared, length, List.of(), true, false, false);
    }

    /** The same for a part of a Java array, which messages call by this name. */
    public static LocalArray shared(Element declared, int length, String name) {
        LocalArray array = shared(declared, length);
        array.name = name;
        return array;
    }

    /** An array for {@link Stmt.TileStep}s, with undefined contents. Every index of a private one is a constant. */
    public static LocalArray ofTile(Type type, int length, boolean isShared) {
        return new LocalArray(Element.of(type), length, List.of(), isShared, true, false);
    }

    /** A shared array as a message names it. */
    public String describe() {
        return name != null ? name : "a shared " + declared.javaType() + "[]";
    }

    /** See {@link #cleared}. */
    public boolean isCleared() {
        return isCleared;
    }

    public boolean isOfTile() {
        return isOfTile;
    }

    @Override
    public Element element() {
        return Element.of(declared.type());
    }

    @Override
    public Element declared() {
        return declared;
    }

    public int length() {
        return length;
    }

    /** The contents of a constant table; empty for any other array. */
    public List<Constant> table() {
        return table;
    }

    public boolean isShared() {
        return isShared;
    }

    /** Whether each item has its own: it is neither shared nor a table. */
    public boolean isPrivate() {
        return !isShared && table.isEmpty();
    }
}
