package dev.sugarcube.driver.wgpu;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.wgpu.ffi.Structs;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.lang.foreign.Arena;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The bind groups used last. They bind whole storages, so one serves all kernels and arrays that use the same pages.
 * A pass holds the groups that it has set, so releasing one is safe at any time.
 */
final class BindGroups implements AutoCloseable {
    static final int CAPACITY = 1024;

    private final WgpuDevice device;
    private final Counters counters;
    private final int capacity;
    private final LinkedHashMap<CacheKey, Long> byHandles = new LinkedHashMap<>(16, 0.75f, true);
    private final CacheKey probe = new CacheKey();

    BindGroups(WgpuDevice device, Counters counters, int capacity) {
        this.capacity = capacity;
        this.device = device;
        this.counters = counters;
    }

    /** The constants' buffer tells their size, so with the other buffers it tells the layout too. */
    long of(Dispatch dispatch, WgpuPipeline pipeline, long constants) {
        List<Buffer> buffers = pipeline.buffers();
        probe.resize(2 * (buffers.size() + 1));
        for (int i = 0; i < buffers.size(); i++) {
            probe.setLong(i, dispatch.span(buffers.get(i)).storage().handle());
        }
        probe.setLong(buffers.size(), constants);
        Long known = byHandles.get(probe);
        if (known != null) {
            return known;
        }
        if (byHandles.size() == capacity) {
            release(byHandles.pollFirstEntry().getValue());
        }
        long group = create(dispatch, pipeline, constants);
        byHandles.put(probe.copy(), group);
        counters.bindGroupsCreated++;
        return group;
    }

    private long create(Dispatch dispatch, WgpuPipeline pipeline, long constants) {
        List<Buffer> buffers = pipeline.buffers();
        try (Arena arena = Arena.ofConfined()) {
            List<Struct.Instance> entries = Structs.BIND_GROUP_ENTRY.allocate(arena, buffers.size() + 1);
            for (int i = 0; i < buffers.size(); i++) {
                WgpuStorage storage = WgpuStorage.of(dispatch.span(buffers.get(i)));
                entries.get(i).set("binding", i).set("buffer", storage.handle()).set("size", storage.bytes());
            }
            entries.getLast()
                    .set("binding", buffers.size())
                    .set("buffer", constants)
                    .set("size", pipeline.layout().constantsBytes());
            Struct.Instance descriptor = Structs.BIND_GROUP_DESCRIPTOR
                    .allocate(arena)
                    .label("Sugarcube arguments", arena)
                    .set("layout", pipeline.layout().bindGroupLayout())
                    .set("entryCount", entries.size())
                    .set("entries", entries.getFirst().address());
            return device.create("bind a kernel's arrays", Wgpu.CREATE_BIND_GROUP, descriptor, Wgpu.BIND_GROUP_RELEASE);
        }
    }

    /** Called before a buffer is released: a group would keep its memory, and its handle may be given out again. */
    void dropUsersOf(long buffer) {
        for (var entries = byHandles.entrySet().iterator(); entries.hasNext(); ) {
            Map.Entry<CacheKey, Long> entry = entries.next();
            if (entry.getKey().containsLong(buffer)) {
                release(entry.getValue());
                entries.remove();
            }
        }
    }

    private void release(long group) {
        Wgpu.BIND_GROUP_RELEASE.call(group);
        counters.bindGroupsReleased++;
    }

    @Override
    public void close() {
        byHandles.values().forEach(this::release);
        byHandles.clear();
    }
}
