package dev.sugarcube.frontend;

import dev.sugarcube.ir.Buffer;

/** What one launch passes to its kernel. The runtime fills in the entries below the first captured one. */
public final class Arguments {
    private final long[] scalars;
    private final Object[] arrays;
    private final boolean hasPlainArray;

    Arguments(long[] scalars, Object[] arrays, boolean hasPlainArray) {
        this.hasPlainArray = hasPlainArray;
        this.scalars = scalars;
        this.arrays = arrays;
    }

    /** By {@link Scalar#index}. */
    public long[] scalars() {
        return scalars;
    }

    /** Whether the kernel captures a plain Java array, even one that its code never gets to touch. */
    public boolean hasPlainArray() {
        return hasPlainArray;
    }

    /** The plain Java array or the {@link DeviceView} behind a captured buffer. */
    public Object array(Buffer buffer) {
        return arrays[buffer.index()];
    }
}
