package dev.sugarcube.runtime.stream;

import java.util.Locale;

/** What a task has the device do. */
public enum TaskKind {
    /** Nothing that a profile counts: the task marks a point in its stream, or reads the device's clock. */
    NONE,
    LAUNCH,
    WRITE,
    READ,
    COPY,
    CLEAR,
    REPLAY;

    public boolean crossesToHost() {
        return this == WRITE || this == READ;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
