package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Command.Dispatch;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives dispatches their bind groups and their constants. */
final class Bindings implements AutoCloseable {
    private final WgpuDevice device;
    private final BindGroups bindGroups;
    private final Counters counters;
    private final int minSlots;
    private final @Nullable ConstantsCache[] constantsByLogOfSize = new ConstantsCache[Integer.SIZE];

    Bindings(WgpuDevice device, BindGroups bindGroups, Counters counters, int minSlots) {
        this.device = device;
        this.bindGroups = bindGroups;
        this.counters = counters;
        this.minSlots = minSlots;
    }

    /** Binds one of that many dispatches, whose constants must all stay until they have been submitted. */
    Step bind(Dispatch dispatch, int launches) {
        WgpuPipeline pipeline = (WgpuPipeline) dispatch.pipeline();
        ConstantsCache constants = constants(pipeline.layout().constantsBytes(), launches);
        int offset = constants.offsetOf(dispatch, pipeline.constants());
        return new Step(dispatch, bindGroups.of(dispatch, pipeline, constants.buffer()), offset);
    }

    /** A cache that is too small is replaced at its first use in a submission, so no recorded launch needs it. */
    private ConstantsCache constants(int bytes, int launches) {
        int size = Integer.numberOfTrailingZeros(bytes);
        ConstantsCache current = constantsByLogOfSize[size];
        if (current != null && current.slots() >= launches) {
            return current;
        }
        int slots = Math.max(minSlots, Integer.highestOneBit(2 * launches - 1));
        ConstantsCache larger = new ConstantsCache(device, bindGroups, counters, bytes, slots);
        constantsByLogOfSize[size] = larger;
        if (current != null) {
            current.close();
        }
        return larger;
    }

    /** Puts the new constants on the queue. */
    void upload() {
        for (ConstantsCache constants : constantsByLogOfSize) {
            if (constants != null) {
                constants.upload();
            }
        }
    }

    /** Frees the constants and the bind groups. Later dispatches make new ones. */
    @Override
    public void close() {
        bindGroups.close();
        Arrays.stream(constantsByLogOfSize).filter(Objects::nonNull).forEach(ConstantsCache::close);
        Arrays.fill(constantsByLogOfSize, null);
    }
}
