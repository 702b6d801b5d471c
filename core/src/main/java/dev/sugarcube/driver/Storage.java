package dev.sugarcube.driver;

import java.lang.foreign.MemorySegment;

/** One native allocation. */
public interface Storage extends AutoCloseable {
    /** Sizes are multiples of this. */
    int LEAST_BYTES = 256;

    enum Kind {
        /** For kernels, copies and indirect counts. */
        DEVICE,
        /** Staging that the host writes and the device copies from. */
        UPLOAD,
        /** Staging that the device copies to and the host reads. */
        DOWNLOAD,
        /** Host memory that stays in place and that the device copies both ways. */
        PINNED
    }

    /**
     * The host's view of all of a storage that is not {@link Kind#DEVICE}. With {@link Limits#exclusiveStaging}, a view
     * lasts only until the storage is next submitted, and may be asked for again once that submission has completed.
     */
    MemorySegment host();

    /** The driver's own handle, or zero if there is none. */
    long handle();

    /** Where the storage starts among the addresses that kernels use, or zero if the driver hides them. */
    default long address() {
        return 0;
    }

    /** Called when no submission in flight uses the storage. */
    @Override
    void close();
}
