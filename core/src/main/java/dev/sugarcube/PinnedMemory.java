package dev.sugarcube;

import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.transfer.PinnedBlocks;
import java.lang.foreign.MemorySegment;

/**
 * Host memory that a device copies to and from directly, at the full speed of the bus. Pass its segment, or a slice of
 * it, to {@link DeviceArray#copyFrom(MemorySegment)} and {@link DeviceArray#copyTo(MemorySegment)}.
 */
public final class PinnedMemory implements AutoCloseable {
    private final PinnedBlocks.Pinned pinned;

    PinnedMemory(PinnedBlocks.Pinned pinned) {
        this.pinned = pinned;
    }

    /** The memory, for any thread. Once this or the device is closed, touching it throws. */
    public MemorySegment segment() {
        return pinned.segment();
    }

    /** Frees the memory. Closing twice does nothing. */
    @Override
    public void close() {
        Headroom.requireLesserStack();
        pinned.close();
    }
}
