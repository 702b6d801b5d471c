package dev.sugarcube.runtime.stream;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Span;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A task of copies or fills. */
public final class TransferTask extends Task {
    private static final ScopedValue<StackTraceElement> KERNEL = ScopedValue.newInstance();

    private final long bytes;
    private final Consumer<List<Command>> encoder;
    private final Consumer<Task> retired;
    private final @Nullable StackTraceElement kernel = KERNEL.isBound() ? KERNEL.get() : null;

    /** The encoder appends the commands. It and the other action run under the lock. */
    public TransferTask(
            TaskKind work, long bytes, Consumer<List<Command>> encoder, Consumer<Task> retired, Use... uses) {
        super(work, uses);
        this.bytes = bytes;
        this.encoder = encoder;
        this.retired = retired;
    }

    /** Zeroes an allocation. */
    public static TransferTask clear(Allocation allocation) {
        return clear(Use.overwriting(allocation, 0, allocation.bytes()));
    }

    /** Writes the zeros that an allocation has had all along, from a multiple of four bytes on. Its marks stay. */
    static TransferTask clearLate(Allocation allocation, long from) {
        return clear(new Use(allocation, from, allocation.bytes(), false, true, false));
    }

    private static TransferTask clear(Use use) {
        Allocation allocation = use.allocation();
        long from = use.start();
        // A block is padded to its alignment, so the last word is this allocation's alone.
        long bytes = Math.ceilDiv(allocation.bytes() - from, Integer.BYTES) * Integer.BYTES;
        return new TransferTask(
                TaskKind.CLEAR, bytes, out -> out.add(new Fill(allocation.span().slice(from, bytes), 0)), _ -> {}, use);
    }

    /** Runs an action whose transfers a profile charges to a kernel. */
    public static void onBehalfOf(StackTraceElement kernel, Runnable action) {
        ScopedValue.where(KERNEL, kernel).run(action);
    }

    @Override
    public void encode(List<Command> out, @Nullable Span faultRecords) {
        encoder.accept(out);
    }

    @Override
    public void retire() {
        retired.accept(this);
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public @Nullable StackTraceElement kernel() {
        return work().crossesToHost() ? kernel : null;
    }

    @Override
    public String toString() {
        return work() + " " + bytes + " bytes";
    }
}
