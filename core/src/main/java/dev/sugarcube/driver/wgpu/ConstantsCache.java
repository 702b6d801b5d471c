package dev.sugarcube.driver.wgpu;

import dev.sugarcube.compiler.emit.wgsl.ConstantsBlock;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.wgpu.ffi.Code;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;

/**
 * The constants blocks of one size, in slots of one uniform buffer, found by their contents. The least recently used
 * gives way. A write to the queue comes after all earlier submissions, so a slot is free as soon as its launch has been
 * submitted, and it is enough to have as many slots as a submission has launches.
 */
final class ConstantsCache implements AutoCloseable {
    static final int MIN_SLOTS = 512;

    private final WgpuDevice device;
    private final BindGroups bindGroups;
    private final Counters counters;
    private final int slotBytes;
    private final int slots;
    private final long buffer;
    private final MemorySegment hostCopy;
    private final LinkedHashMap<CacheKey, Integer> offsets = new LinkedHashMap<>(16, 0.75f, true);
    private final CacheKey probe = new CacheKey();
    private int staleFrom = Integer.MAX_VALUE;
    private int staleTo;

    ConstantsCache(WgpuDevice device, BindGroups bindGroups, Counters counters, int slotBytes, int slots) {
        this.device = device;
        this.bindGroups = bindGroups;
        this.counters = counters;
        this.slotBytes = slotBytes;
        this.slots = slots;
        this.hostCopy = Arena.ofAuto().allocate((long) slots * slotBytes, Long.BYTES);
        long usage = Code.flags(Code.BUFFER_USAGE_UNIFORM, Code.BUFFER_USAGE_COPY_DST);
        this.buffer = device.createBuffer("Sugarcube constants", usage, hostCopy.byteSize());
    }

    int slots() {
        return slots;
    }

    long buffer() {
        return buffer;
    }

    /** Where the dispatch's constants lie in the buffer, after the next {@link #upload}. */
    int offsetOf(Dispatch dispatch, ConstantsBlock block) {
        block.write(
                probe.resize(block.words()),
                dispatch.scalars(),
                used -> dispatch.span(used).offset());
        Integer known = offsets.get(probe);
        try {
            return known != null ? known : insert();
        } catch (OutOfMemoryError e) {
            // With an entry gone, the next free slot would be one that is taken.
            offsets.clear();
            throw e;
        }
    }

    private int insert() {
        CacheKey key = probe.copy();
        int offset = offsets.size() < slots
                ? offsets.size() * slotBytes
                : offsets.pollFirstEntry().getValue();
        key.copyTo(hostCopy, offset);
        staleFrom = Math.min(staleFrom, offset);
        staleTo = Math.max(staleTo, offset + slotBytes);
        offsets.put(key, offset);
        counters.constantsMissed++;
        return offset;
    }

    /** Uploads the new blocks and all between them, since each write costs wgpu a staging buffer. */
    void upload() {
        if (staleFrom < staleTo) {
            long source = hostCopy.address() + staleFrom;
            device.trap.run(
                    "upload constants",
                    () -> Wgpu.QUEUE_WRITE_BUFFER.call(device.queue, buffer, staleFrom, source, staleTo - staleFrom));
            counters.queueWrites++;
            staleFrom = Integer.MAX_VALUE;
            staleTo = 0;
        }
    }

    @Override
    public void close() {
        bindGroups.dropUsersOf(buffer);
        Wgpu.BUFFER_RELEASE.call(buffer);
    }
}
