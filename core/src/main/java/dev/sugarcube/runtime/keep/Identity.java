package dev.sugarcube.runtime.keep;

import org.jspecify.annotations.Nullable;

/** An object in a key, where its own {@code equals} has no say. */
record Identity(@Nullable Object object) {
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Identity that && object == that.object;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(object);
    }
}
