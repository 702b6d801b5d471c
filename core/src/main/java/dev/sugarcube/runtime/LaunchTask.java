package dev.sugarcube.runtime;

import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Span;
import dev.sugarcube.frontend.LongRange;
import dev.sugarcube.ir.Buffer;
import dev.sugarcube.ir.FaultRecord;
import dev.sugarcube.ir.Kernel;
import dev.sugarcube.ir.Scalar;
import dev.sugarcube.runtime.cache.Executable;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.Use;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queued launch. It owns a reference to its executable. If it is indirect, its last use is of the counts. */
final class LaunchTask extends Task {
    private final Kernel kernel;
    private final Executable executable;
    private final long[] scalars;
    private final @Nullable Span[] buffers;
    private final Groups groups;
    private final boolean isLongRange;
    private final @Nullable Throwable trace;

    LaunchTask(
            Kernel kernel,
            Executable executable,
            long[] scalars,
            @Nullable Span[] buffers,
            Groups groups,
            Use[] uses,
            boolean isLongRange,
            @Nullable Throwable trace) {
        super(uses);
        this.kernel = kernel;
        this.executable = executable;
        this.scalars = scalars;
        this.buffers = buffers;
        this.groups = groups;
        this.isLongRange = isLongRange;
        this.trace = trace;
    }

    @Override
    protected void encode(List<Command> out, @Nullable Span faultRecord) {
        // Counts that were never checked could hang or crash the device. Their mark fails this launch.
        if (groups instanceof Groups.Indirect && lastUse().allocation().hasMissedWrite()) {
            return;
        }
        buffers[Buffer.FAULTS.index()] = faultRecord;
        out.add(new Dispatch(executable.pipeline(), scalars, buffers, groups));
    }

    @Override
    protected boolean canFault() {
        return !executable.failures().isEmpty();
    }

    @Override
    protected SugarcubeException describeFault(int[] record) {
        int position = record[FaultRecord.FAILURE];
        if (position < 0 || position >= executable.failures().size()) {
            return new SugarcubeException("The fault record of " + this + " is damaged.\n"
                    + "Fix: look for an unchecked launch that writes out of bounds; the forceChecks setting finds it.");
        }
        long[] values = new long[FaultRecord.MAX_VALUES];
        Arrays.setAll(
                values,
                i -> Integer.toUnsignedLong(record[FaultRecord.VALUES + 2 * i])
                        | (long) record[FaultRecord.VALUES + 2 * i + 1] << 32);
        String item = kernel.dimensions() == 1 || isLongRange
                ? "item "
                        + LongRange.Rows.indexAt(record[FaultRecord.COLUMN], isLongRange ? record[FaultRecord.ROW] : 0)
                : "column " + record[FaultRecord.COLUMN] + ", row " + record[FaultRecord.ROW];
        KernelFaultException fault = new KernelFaultException(
                executable.failures().get(position).describe(values, item).render());
        if (trace != null) {
            fault.initCause(trace);
        }
        return fault;
    }

    @Override
    protected void retire() {
        executable.release();
    }

    @Override
    public String toString() {
        return "launch " + kernel.site().frame() + " over "
                + (groups instanceof Groups.Indirect
                        ? "an indirect grid"
                        : scalars[Scalar.WIDTH.index()]
                                + (kernel.dimensions() == 1 ? "" : " x " + scalars[Scalar.HEIGHT.index()]) + " items");
    }
}
