package dev.sugarcube.frontend;

import dev.sugarcube.ir.Buffer;

/** What one launch passes to its kernel. The runtime fills in the entries below the first captured one. */
public final class Arguments {
    private final long[] scalars;
    private final Object[] arrays;

    Arguments(long[] scalars, Object[] arrays) {
        this.scalars = scalars;
        this.arrays = arrays;
    }

    /** By {@link Scalar#index}. */
    public long[] scalars() {
        return scalars;
    }

    /** The plain Java array or the {@link DeviceView} behind a captured buffer. */
    public Object array(Buffer buffer) {
        return arrays[buffer.index()];
    }
}
