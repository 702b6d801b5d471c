package dev.sugarcube.runtime.launch;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.analysis.Runs;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.abi.FaultRecord;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Span;
import dev.sugarcube.routines.values.ItemNames;
import dev.sugarcube.runtime.cache.Executable;
import dev.sugarcube.runtime.fault.ElementSubset;
import dev.sugarcube.runtime.stream.KnownSteps;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import dev.sugarcube.runtime.stream.Use;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A queued launch. It owns a reference to its executable. If it is indirect, it has no groups and its last use is of
 * the counts.
 */
final class LaunchTask extends Task {
    /**
     * The place of a task that runs a part of a launch.
     *
     * @param first its first item, or row
     * @param fault the first of any part, which stands for all
     */
    record Part(int first, AtomicReference<@Nullable SugarcubeException> fault) {}

    private final Variant variant;
    private final StoredElements stores;
    private final @Nullable Watch watch;
    private final @Nullable Use count;
    private final Kernel kernel;
    private final List<Effect> effects;
    private final Executable executable;
    private final long[] scalars;
    private final Groups.@Nullable Counted groups;
    private final ItemNames names;
    private final boolean hasPlainArrays;
    private final boolean isLarge;
    private final @Nullable Throwable trace;
    private @Nullable Part part;

    /** The uses are in the order of the variant's effects. */
    LaunchTask(
            Variant variant,
            Executable executable,
            long[] scalars,
            Groups.@Nullable Counted groups,
            Use[] uses,
            StoredElements stores,
            @Nullable Watch watch,
            ItemNames names,
            boolean hasPlainArrays,
            boolean isLarge,
            @Nullable Throwable trace) {
        super(TaskKind.LAUNCH, uses);
        this.variant = variant;
        this.stores = stores;
        this.watch = watch;
        this.count = stores.outputs().isEmpty() ? null : stores.countAmong(uses);
        this.kernel = variant.kernel();
        this.effects = variant.effects();
        this.executable = executable;
        this.scalars = scalars;
        this.groups = groups;
        this.names = names;
        this.hasPlainArrays = hasPlainArrays;
        this.isLarge = isLarge;
        this.trace = trace;
    }

    LaunchTask as(Part own) {
        part = own;
        return this;
    }

    @Override
    public void encode(List<Command> out, @Nullable Span faultRecords) {
        // Counts that were never checked could hang or crash the device. Their mark fails this launch.
        if (groups == null && lastUse().allocation().hasMissedWrite()) {
            return;
        }
        @Nullable
        Span[] buffers = new Span
                [effects.isEmpty()
                        ? Buffer.FIRST_CAPTURED
                        : effects.getLast().buffer().index() + 1];
        buffers[Buffer.FAULTS.index()] = watch == null ? faultRecords : watch.use.span();
        long onlyRead = 0;
        for (int i = 0; i < effects.size(); i++) {
            Buffer buffer = effects.get(i).buffer();
            buffers[buffer.index()] = use(i).span();
            onlyRead |= use(i).writes() ? 0 : Dispatch.bitOf(buffer);
        }
        out.add(new Dispatch(
                executable.pipeline(),
                scalars,
                buffers,
                groups != null ? groups : new Groups.Indirect(lastUse().span()),
                onlyRead));
        if (watch != null && !executable.failures().isEmpty()) {
            watch.copyRecord(out, requireNonNull(faultRecords));
        }
        stores.download(out, count, faultRecords);
    }

    @Override
    public int faultRecords() {
        return (executable.failures().isEmpty() ? 0 : 1) + (count == null ? 0 : 1);
    }

    @Override
    protected @Nullable ElementSubset readBy(int position) {
        // The device's copy of a plain array is an input even where the kernel only writes it.
        if (hasPlainArrays || position >= effects.size() - stores.logs().size()) {
            return null;
        }
        Buffer buffer = effects.get(position).buffer();
        long length = use(position).bytes() / buffer.element().bytes();
        return partOf(
                position,
                new Runs.Union(variant.footprint().touches(scalars).stream()
                        .filter(touch -> touch.reads() && touch.buffer().equals(buffer))
                        .map(touch -> touch.elements().within(length))
                        .distinct()
                        .toList()));
    }

    @Override
    protected @Nullable ElementSubset storedBy(int position, int lastWord) {
        // A part must not make readable what another has spoilt.
        if (part != null) {
            return null;
        }
        Runs stored = stores.promisedOrLogged(position, use(position), count == null ? 0 : lastWord);
        if (stored == null && groups != null) {
            stored = stores.rerun(variant, scalars, uses(), position);
        }
        return stored == null ? null : partOf(position, stored);
    }

    private ElementSubset partOf(int position, Runs elements) {
        Use use = use(position);
        return new ElementSubset(
                use.allocation().bytes(),
                use.start(),
                use.end(),
                effects.get(position).buffer().element().bytes(),
                elements);
    }

    @Override
    protected boolean isLarge() {
        return isLarge;
    }

    @Override
    public boolean isRecordable() {
        return !hasPlainArrays;
    }

    @Override
    public StackTraceElement kernel() {
        return kernel.site().frame();
    }

    @Override
    protected SugarcubeException describeFault(int[] record) {
        if (part == null) {
            return describe(record);
        }
        int[] inLaunch = record.clone();
        inLaunch[kernel.dimensions() == 1 ? FaultRecord.COLUMN : FaultRecord.ROW] += part.first();
        return requireNonNull(part.fault().updateAndGet(first -> first != null ? first : describe(inLaunch)));
    }

    private SugarcubeException describe(int[] record) {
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
        Failure failure = executable.failures().get(position);
        Throwable cause = failure.cause(values, trace == null ? List.of() : List.of(trace.getStackTrace()));
        Diagnostic diagnostic = watch != null && watch.failedWith(failure)
                ? watch.describeRace(values, item -> describeItem(item.column(), item.row()))
                : failure.describe(values, cause, describeItem(record[FaultRecord.COLUMN], record[FaultRecord.ROW]));
        KernelFaultException fault = new KernelFaultException(diagnostic.render());
        if (cause != null || trace != null) {
            fault.initCause(cause != null ? cause : trace);
        }
        return fault;
    }

    private String describeItem(int column, int row) {
        return kernel.shape().describeItem(column, row, scalars, names);
    }

    @Override
    protected void settled() {
        if (watch != null) {
            watch.settled(this);
        }
    }

    @Override
    public void retire() {
        if (watch != null) {
            watch.ended(this);
        }
        executable.release();
        if (!stores.logs().isEmpty()) {
            stores.logs().forEach(StoreLogBuffer::release);
        }
    }

    @Override
    public String toString() {
        return "launch " + kernel.site().frame() + " over "
                + (groups == null
                        ? "an indirect grid"
                        : scalars[Scalar.WIDTH.index()]
                                + (kernel.dimensions() == 1 ? "" : " x " + scalars[Scalar.HEIGHT.index()]) + " items");
    }

    @Override
    protected long step() {
        return KnownSteps.step(executable, 0);
    }
}
