package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Clear;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Records commands into command buffers. This is the cost of every launch, so it makes the fewest calls that it can. */
final class Recorder implements AutoCloseable {
    private final WgpuDevice device;
    private final BindGroups bindGroups;
    private final Counters counters;
    private final @Nullable ConstantsCache[] constantsByLogOfSize = new ConstantsCache[Integer.SIZE];
    private final MemorySegment dynamicOffset = Arena.ofAuto().allocate(ValueLayout.JAVA_INT);
    private long pass;
    private long boundPipeline;
    private long boundGroup;
    private int boundOffset;

    Recorder(WgpuDevice device, BindGroups bindGroups, Counters counters) {
        this.device = device;
        this.bindGroups = bindGroups;
        this.counters = counters;
    }

    /** Returns a valid command buffer, whose constants are on the queue. The copies must be ones that wgpu takes. */
    long record(List<Command> commands) {
        return device.trap.create("encode the work", () -> encode(commands), Wgpu.COMMAND_BUFFER_RELEASE);
    }

    private long encode(List<Command> commands) {
        int launches = 0;
        for (Command command : commands) {
            launches += command instanceof Dispatch ? 1 : 0;
        }
        long encoder = Wgpu.CREATE_COMMAND_ENCODER.call(device.handle, 0);
        try {
            for (Command command : commands) {
                switch (command) {
                    case Dispatch dispatch -> dispatch(encoder, dispatch, launches);
                    // wgpu puts its own barriers between all uses of a buffer that may write to it.
                    case Barrier _ -> {}
                    case Copy(var from, var to) -> copy(encoder, from, to);
                    case Clear(var span) -> {
                        endPass();
                        Wgpu.ENCODER_CLEAR_BUFFER.call(encoder, span.storage().handle(), span.offset(), span.bytes());
                    }
                }
            }
            endPass();
            for (ConstantsCache constants : constantsByLogOfSize) {
                if (constants != null) {
                    constants.upload();
                }
            }
            return Wgpu.ENCODER_FINISH.call(encoder, 0);
        } finally {
            endPass();
            Wgpu.ENCODER_RELEASE.call(encoder);
        }
    }

    private void dispatch(long encoder, Dispatch dispatch, int launches) {
        WgpuPipeline pipeline = (WgpuPipeline) dispatch.pipeline();
        ConstantsCache constants = constants(pipeline.layout().constantsBytes(), launches);
        int offset = constants.offsetOf(dispatch, pipeline.constants());
        long group = bindGroups.of(dispatch, pipeline, constants.buffer());
        if (pass == 0) {
            pass = Wgpu.ENCODER_BEGIN_COMPUTE_PASS.call(encoder, 0);
            counters.passes++;
        }
        if (pipeline.handle() != boundPipeline) {
            Wgpu.PASS_SET_PIPELINE.call(pass, pipeline.handle());
            boundPipeline = pipeline.handle();
            counters.pipelinesSet++;
        }
        if (group != boundGroup || offset != boundOffset) {
            dynamicOffset.set(ValueLayout.JAVA_INT, 0, offset);
            Wgpu.PASS_SET_BIND_GROUP.call(pass, 0, group, 1, dynamicOffset.address());
            boundGroup = group;
            boundOffset = offset;
            counters.bindGroupsSet++;
        }
        switch (dispatch.groups()) {
            case Groups.Counted(int x, int y, int z) -> Wgpu.PASS_DISPATCH.call(pass, x, y, z);
            case Groups.Indirect(Span counts) ->
                Wgpu.PASS_DISPATCH_INDIRECT.call(pass, counts.storage().handle(), counts.offset());
        }
    }

    /** A cache that is too small is replaced at its first use in a submission, so no recorded launch needs it. */
    private ConstantsCache constants(int bytes, int launches) {
        int size = Integer.numberOfTrailingZeros(bytes);
        ConstantsCache current = constantsByLogOfSize[size];
        if (current != null && current.slots() >= launches) {
            return current;
        }
        int slots = Math.max(ConstantsCache.MIN_SLOTS, Integer.highestOneBit(2 * launches - 1));
        ConstantsCache larger = new ConstantsCache(device, bindGroups, counters, bytes, slots);
        constantsByLogOfSize[size] = larger;
        if (current != null) {
            current.close();
        }
        return larger;
    }

    private void copy(long encoder, Span from, Span to) {
        endPass();
        WgpuStorage.of(from).unmap();
        WgpuStorage.of(to).unmap();
        Wgpu.ENCODER_COPY.call(
                encoder, from.storage().handle(), from.offset(), to.storage().handle(), to.offset(), from.bytes());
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

    @Override
    public void close() {
        Arrays.stream(constantsByLogOfSize).filter(Objects::nonNull).forEach(ConstantsCache::close);
    }
}
