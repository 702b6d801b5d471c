package dev.sugarcube.compiler.frontend.value;

import org.jspecify.annotations.Nullable;

/** Names a table of packed objects, all of one class, in a way that outlasts an evaluation. */
public sealed interface TableId {
    Class<?> type();

    /** The objects that one link leads to. Each has the row that its slot has in the link, so no row needs storing. */
    record Private(Class<?> type, LinkId link) implements TableId {}

    /**
     * One row for each object, however many links lead to it.
     *
     * @param root where the objects are reached from, or null if the table has all of the kernel's objects of that class
     */
    record Interned(Class<?> type, @Nullable CapturePath root) implements TableId {}

    /** Room for an object of the kernel's in each slot of a link. */
    record Made(Class<?> type, LinkId link) implements TableId {}
}
