package dev.sugarcube.compiler.frontend.pack;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Scalar;
import org.jspecify.annotations.Nullable;

/** A number for each row of a table, each slot of a link or each element of a table's arrays. */
public final class Column {
    public final Buffer buffer;

    /** Where it starts, if it follows other columns in its buffer. */
    public final @Nullable Scalar start;

    /** As a message names it. */
    final String name;

    public boolean isWritten;

    public Column(Buffer buffer, @Nullable Scalar start, String name) {
        this.buffer = buffer;
        this.start = start;
        this.name = name;
    }
}
