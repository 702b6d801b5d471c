package dev.sugarcube.driver;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * One step of a submission. Steps may overlap in time, within a submission and across them, unless a barrier parts
 * them.
 */
public sealed interface Command {
    /**
     * Whatever follows waits for whatever came before, and sees what it wrote. A driver may instead order only those
     * commands that touch the same bytes, if one writes them.
     */
    record Barrier() implements Command {}

    /**
     * Copies between spans of one size, which is not zero. They do not overlap, and at least one is device storage.
     * Offsets and sizes may be any number of bytes; a staging span's offset is a multiple of 256.
     */
    record Copy(Span from, Span to) implements Command {}

    /** Sets each word of device storage. The offset and the size are multiples of four. */
    record Fill(Span span, int word) implements Command {}

    /** Runs a recording's commands as if they stood here. */
    record Replay(Recording recording) implements Command {}

    /** A barrier that writes the device's time to a slot. */
    record Stamp(QuerySet set, int slot) implements Command {}

    /**
     * Copies slots to download staging at a multiple of 256, as longs. A stamp of each has been submitted, or comes
     * earlier in this submission, which has no later one.
     */
    record Resolve(QuerySet set, int first, Span to) implements Command {
        public int count() {
            return (int) (to.bytes() / Long.BYTES);
        }
    }

    /**
     * Runs a kernel. The arrays belong to the command from then on, and nothing changes them.
     *
     * @param scalars by {@link Scalar#index}
     * @param onlyRead has the {@link #bitOf bit} of each buffer that the kernel never writes
     */
    @SuppressWarnings("ArrayRecordComponent") // These are never compared.
    record Dispatch(
            Pipeline pipeline, long[] scalars, @Nullable Span[] buffers, Groups groups, long onlyRead)
            implements Command {
        /** A dispatch that may write all its buffers. */
        public Dispatch(Pipeline pipeline, long[] scalars, @Nullable Span[] buffers, Groups groups) {
            this(pipeline, scalars, buffers, groups, 0);
        }

        /** A dispatch over the same buffers. */
        public Dispatch with(Pipeline otherPipeline, long[] otherScalars, Groups otherGroups) {
            return new Dispatch(otherPipeline, otherScalars, buffers, otherGroups, onlyRead);
        }

        /** The memory for a buffer of the signature. It may be empty, and it is aligned only to its element. */
        public Span span(Buffer buffer) {
            return requireNonNull(buffers[buffer.index()]);
        }

        /** Zero for a buffer past the first 64, which so counts as written. */
        public static long bitOf(Buffer buffer) {
            return buffer.index() < Long.SIZE ? 1L << buffer.index() : 0;
        }

        public boolean mayWrite(Buffer buffer) {
            return (onlyRead & bitOf(buffer)) == 0;
        }
    }

    /** How many groups a dispatch runs. */
    sealed interface Groups {
        /** Positive counts, within the limits. */
        record Counted(int x, int y, int z) implements Groups {}

        /**
         * Three ints in device storage, read as the dispatch runs; they are within the limits, and may be zero. No
         * buffer of the dispatch lies in that storage.
         */
        record Indirect(Span counts) implements Groups {}
    }
}
