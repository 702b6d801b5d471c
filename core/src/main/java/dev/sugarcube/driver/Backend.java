package dev.sugarcube.driver;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An open device with one queue. {@link #target}, {@link #wrap}, {@link #load} and {@link Storage#handle} may be called
 * from any thread at any time, and {@link #await} from one thread at a time alongside the rest. All other calls, here
 * and on what this makes, come one at a time.
 *
 * <p>A call that fails throws {@link DeviceMemoryException}, {@link DeviceLostException} or a plain {@link
 * SugarcubeException}, and leaks nothing.
 */
public interface Backend extends AutoCloseable {
    Target target();

    /** Memory with undefined contents. The size is a positive multiple of 256. */
    Storage allocate(Storage.Kind kind, Element element, long bytes);

    /** Storage that is the Java array itself, or null if kernels cannot work on Java arrays in place. */
    default @Nullable Storage wrap(Object array) {
        return null;
    }

    /** Makes a pipeline of the target's code. */
    Pipeline load(byte[] code, Signature signature);

    /** A loaded pipeline that may be compiled again once it is much used, from the result of its launch stage. */
    default Pipeline tiered(Pipeline loaded, Kernel lowered) {
        return loaded;
    }

    /** Null if the driver keeps its machine code to itself. */
    default @Nullable Assembler assembler() {
        return null;
    }

    /**
     * Memory on this device that another library owns, or null if the driver cannot use any. The span's storage starts
     * at a multiple of 256, and closing it frees nothing.
     *
     * @throws IllegalArgumentException if the range is not such memory, or a storage that is open has some of it
     */
    default @Nullable Span borrow(long address, long bytes) {
        return null;
    }

    /**
     * Encodes the commands and submits them, after all earlier submissions. If this throws, none of them runs; or
     * some do, and the driver makes all later use of their memory wait for them.
     *
     * @return a ticket, which is larger than every earlier one
     */
    long submit(List<Command> commands);

    /**
     * After {@link #submit} has thrown an {@link OutOfMemoryError}: whether any of its commands may run all the same. If
     * none can, they are submitted again.
     */
    default boolean mayHaveSubmittedSome() {
        return true;
    }

    /** False if the driver orders commands by itself and ignores barriers, so that the runtime need not place any. */
    default boolean needsBarriers() {
        return true;
    }

    /** Whether the device stands idle for a moment between submissions, so that long kernels too gain from batches. */
    default boolean pausesBetweenSubmissions() {
        return true;
    }

    /**
     * Makes barriers, dispatches, fills and copies within device storage ready for {@link Command.Replay}. Null means
     * that the driver has nothing to gain, and is given the commands themselves each time.
     */
    default @Nullable Recording prebuild(List<Command> commands) {
        return null;
    }

    /** Null if the device has no clock. */
    default @Nullable Timestamps timestamps() {
        return null;
    }

    /** Frees what the driver keeps only to be quick. */
    default void trim() {}

    /**
     * Waits until a submission and all before it have completed, and their downloads can be read. It ignores
     * interrupts. After an {@link OutOfMemoryError} it is called again.
     *
     * @return false if the time ran out first
     */
    boolean await(long ticket, Duration timeout);

    /**
     * Why a submission that has completed did not run to its end, though {@link #submit} took it; or null. From such a
     * one on, no submission runs until this has been asked of all that have a ticket.
     */
    default @Nullable Throwable takeRefusal(long ticket) {
        return null;
    }

    /** Removes and returns what validation has reported since the last call, also after {@link #close}. */
    default List<String> takeMessages() {
        return List.of();
    }

    /** The driver's own handles of the device, by name, for use with other native libraries. */
    default Map<String, Long> handles() {
        return Map.of();
    }

    /**
     * Makes later submissions that start with a barrier wait for what others have queued through {@link #handles}. It
     * may come after {@link #close}.
     */
    default void followForeignWork() {}

    /** Called once nothing is in flight, or the device is lost, and all storage and pipelines have been closed. */
    @Override
    void close();
}
