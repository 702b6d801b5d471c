package dev.sugarcube.driver.wgpu;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.driver.wgpu.ffi.Callback;
import dev.sugarcube.driver.wgpu.ffi.Code;
import dev.sugarcube.driver.wgpu.ffi.NativeFunction;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A buffer. Staging is mapped when the host asks for it, and unmapped when it is next submitted. */
final class WgpuStorage implements Storage {
    private final WgpuDevice device;
    private final BindGroups bindGroups;
    private final Kind kind;
    private final long bytes;
    private final long buffer;
    private @Nullable MemorySegment mapped;

    WgpuStorage(WgpuDevice device, BindGroups bindGroups, Kind kind, long bytes) {
        this.device = device;
        this.bindGroups = bindGroups;
        this.kind = kind;
        this.bytes = bytes;
        this.buffer = device.createBuffer("Sugarcube ".concat(kind.name()), usage(kind), bytes);
    }

    private static long usage(Kind kind) {
        return switch (kind) {
            case DEVICE ->
                Code.flags(
                        Code.BUFFER_USAGE_STORAGE,
                        Code.BUFFER_USAGE_INDIRECT,
                        Code.BUFFER_USAGE_QUERY_RESOLVE,
                        Code.BUFFER_USAGE_COPY_SRC,
                        Code.BUFFER_USAGE_COPY_DST);
            case UPLOAD -> Code.flags(Code.BUFFER_USAGE_MAP_WRITE, Code.BUFFER_USAGE_COPY_SRC);
            case DOWNLOAD -> Code.flags(Code.BUFFER_USAGE_MAP_READ, Code.BUFFER_USAGE_COPY_DST);
            case PINNED -> throw new IllegalArgumentException("wgpu has no memory that stays mapped");
        };
    }

    static WgpuStorage of(Span span) {
        return (WgpuStorage) span.storage();
    }

    boolean isStaging() {
        return kind != Kind.DEVICE;
    }

    long bytes() {
        return bytes;
    }

    @Override
    public MemorySegment host() {
        if (mapped == null) {
            mapped = map();
        }
        return mapped;
    }

    /** No submission in flight uses the buffer, so the next poll maps it, here or on the thread that is waiting. */
    private MemorySegment map() {
        boolean writes = kind == Kind.UPLOAD;
        long mode = (writes ? Code.MAP_MODE_WRITE : Code.MAP_MODE_READ).value;
        Callback.Event answer = Callback.ask(
                Callback.Shape.MAPPED,
                info -> device.trap.run("map a buffer", () -> Wgpu.BUFFER_MAP_ASYNC.call(buffer, mode, 0, bytes, info)),
                device::poll);
        if (answer.code() != Code.MAP_ASYNC_STATUS_SUCCESS.value) {
            throw new SugarcubeException("wgpu cannot map a buffer: " + answer.message()
                    + "\nFix: free some of the host's memory, or open another device.");
        }
        NativeFunction range = writes ? Wgpu.BUFFER_GET_MAPPED_RANGE : Wgpu.BUFFER_GET_CONST_MAPPED_RANGE;
        return NativeFunction.view(range.call(buffer, 0, bytes), bytes);
    }

    /** Submitting a mapped buffer aborts the process. */
    void unmap() {
        if (mapped != null) {
            mapped = null;
            Wgpu.BUFFER_UNMAP.call(buffer);
        }
    }

    @Override
    public long handle() {
        return buffer;
    }

    /** wgpu frees the memory once no submission holds it. */
    @Override
    public void close() {
        if (!isStaging()) {
            bindGroups.dropUsersOf(buffer);
        }
        Wgpu.BUFFER_RELEASE.call(buffer);
    }
}
