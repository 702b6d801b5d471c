package dev.sugarcube.driver;

import java.lang.foreign.MemorySegment;

/** A range of a storage, in bytes. */
public record Span(Storage storage, long offset, long bytes) {
    public Span slice(long from, long length) {
        return new Span(storage, offset + from, length);
    }

    public MemorySegment host() {
        return storage.host().asSlice(offset, bytes);
    }
}
