package dev.sugarcube.compiler.frontend.value;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** Names a column of references among packed objects, in a way that outlasts an evaluation. */
public sealed interface LinkId {
    /** The table whose objects hold the references. */
    default @Nullable TableId owner() {
        return null;
    }

    /** One captured object. */
    record Root(CapturePath path) implements LinkId {}

    record OfField(TableId owner, Field field) implements LinkId {}

    /** The elements of a table's arrays, one array after another. */
    record Elements(TableId owner) implements LinkId {}
}
