package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.Command.Stamp;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.wgpu.ffi.Structs;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records steps into command buffers. This is the cost of every launch, so it makes the fewest calls that it can. */
final class StepEncoder {
    private static final int NO_SLOT = -1;

    private final WgpuDevice device;
    private final Bindings bindings;
    private final Counters counters;
    private final MemorySegment dynamicOffset = Arena.ofAuto().allocate(ValueLayout.JAVA_INT);
    private final Struct.Instance stamps = Structs.COMPUTE_PASS_TIMESTAMP_WRITES.allocate(Arena.ofAuto());
    private final Struct.Instance timedPass =
            Structs.COMPUTE_PASS_DESCRIPTOR.allocate(Arena.ofAuto()).set("timestampWrites", stamps.address());
    private long pass;
    private long boundPipeline;
    private long boundGroup;
    private int boundOffset;

    StepEncoder(WgpuDevice device, Bindings bindings, Counters counters) {
        this.device = device;
        this.bindings = bindings;
        this.counters = counters;
    }

    /** Returns a valid command buffer, whose constants are on the queue. */
    long record(List<Step> steps) {
        return device.trap.create("encode the work", () -> encode(steps), Wgpu.COMMAND_BUFFER_RELEASE);
    }

    private long encode(List<Step> steps) {
        long encoder = Wgpu.CREATE_COMMAND_ENCODER.call(device.handle, 0);
        try {
            for (int next = 0; next < steps.size(); ) {
                Command command = steps.get(next).command();
                if (command instanceof Dispatch || command instanceof Stamp) {
                    next = pass(encoder, steps, next);
                } else {
                    transfer(encoder, command);
                    next++;
                }
            }
            bindings.upload();
            return Wgpu.ENCODER_FINISH.call(encoder, 0);
        } finally {
            endPass();
            Wgpu.ENCODER_RELEASE.call(encoder);
        }
    }

    /** Encodes a run of dispatches with the stamps at its edges, the only place for them, and returns where it ends. */
    private int pass(long encoder, List<Step> steps, int from) {
        Stamp start = stampAt(steps, from);
        int first = start == null ? from : from + 1;
        int last = first;
        while (last < steps.size() && steps.get(last).command() instanceof Dispatch) {
            last++;
        }
        Stamp end = stampAt(steps, last);
        // wgpu resets every slot between a pass's two.
        if (start != null && !new Stamp(start.set(), start.slot() + 1).equals(end)) {
            end = null;
        }
        beginPass(encoder, start, end);
        for (int i = first; i < last; i++) {
            Step step = steps.get(i);
            dispatch(step.group() != 0 ? step : bindings.bind((Dispatch) step.command(), steps.size()));
        }
        endPass();
        return end == null ? last : last + 1;
    }

    private static @Nullable Stamp stampAt(List<Step> steps, int index) {
        return index < steps.size() && steps.get(index).command() instanceof Stamp stamp ? stamp : null;
    }

    private void beginPass(long encoder, @Nullable Stamp start, @Nullable Stamp end) {
        Stamp either = start != null ? start : end;
        if (either != null) {
            stamps.set("querySet", WgpuQuerySet.of(either.set()).handle())
                    .set("beginningOfPassWriteIndex", start == null ? NO_SLOT : start.slot())
                    .set("endOfPassWriteIndex", end == null ? NO_SLOT : end.slot());
        }
        pass = Wgpu.ENCODER_BEGIN_COMPUTE_PASS.call(encoder, either == null ? 0 : timedPass.address());
        counters.passes++;
    }

    private void dispatch(Step step) {
        Dispatch dispatch = (Dispatch) step.command();
        long pipeline = ((WgpuPipeline) dispatch.pipeline()).handle();
        if (pipeline != boundPipeline) {
            Wgpu.PASS_SET_PIPELINE.call(pass, pipeline);
            boundPipeline = pipeline;
            counters.pipelinesSet++;
        }
        if (step.group() != boundGroup || step.offset() != boundOffset) {
            dynamicOffset.set(ValueLayout.JAVA_INT, 0, step.offset());
            Wgpu.PASS_SET_BIND_GROUP.call(pass, 0, step.group(), 1, dynamicOffset.address());
            boundGroup = step.group();
            boundOffset = step.offset();
            counters.bindGroupsSet++;
        }
        switch (dispatch.groups()) {
            case Groups.Counted(int x, int y, int z) -> Wgpu.PASS_DISPATCH.call(pass, x, y, z);
            case Groups.Indirect(Span counts) ->
                Wgpu.PASS_DISPATCH_INDIRECT.call(pass, counts.storage().handle(), counts.offset());
        }
    }

    private static void transfer(long encoder, Command command) {
        switch (command) {
            case Copy(var from, var to) -> {
                WgpuStorage.of(from).unmap();
                WgpuStorage.of(to).unmap();
                Wgpu.ENCODER_COPY.call(
                        encoder,
                        from.storage().handle(),
                        from.offset(),
                        to.storage().handle(),
                        to.offset(),
                        from.bytes());
            }
            case Fill(var span, var _) ->
                Wgpu.ENCODER_CLEAR_BUFFER.call(encoder, span.storage().handle(), span.offset(), span.bytes());
            case Resolve resolve -> {
                Span to = WgpuQuerySet.resultsOf(resolve);
                long set = WgpuQuerySet.of(resolve.set()).handle();
                Wgpu.ENCODER_RESOLVE_QUERY_SET.call(
                        encoder,
                        set,
                        resolve.first(),
                        resolve.count(),
                        to.storage().handle(),
                        to.offset());
            }
            case Dispatch _, Stamp _, Barrier _, Replay _ ->
                throw new IllegalArgumentException("No transfer: " + command);
        }
    }

    private void endPass() {
        if (pass != 0) {
            Wgpu.PASS_END.call(pass);
            Wgpu.PASS_RELEASE.call(pass);
            pass = 0;
            boundPipeline = 0;
            boundGroup = 0;
        }
    }
}
