package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.QuerySet;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.Timestamps;
import dev.sugarcube.driver.wgpu.ffi.Code;
import dev.sugarcube.driver.wgpu.ffi.Structs;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/** A set of timestamp queries, and the buffer that they pass through on their way to staging. */
record WgpuQuerySet(long handle, WgpuStorage resolved) implements QuerySet {
    /** Metal allows 32 at once, and wgpu takes a few for itself. */
    private static final int MAX_METAL_SETS = 28;

    private static final long RESOLVE_ALIGNMENT = 256;

    /** The device's clock, or null if it has none. */
    static @Nullable Timestamps clockOf(WgpuDevice device, BindGroups bindGroups, boolean isMetal) {
        return Wgpu.DEVICE_HAS_FEATURE.call(device.handle, Code.FEATURE_TIMESTAMP_QUERY.value) == 0
                ? null
                : new Timestamps(
                        Float.intBitsToFloat((int) Wgpu.QUEUE_GET_TIMESTAMP_PERIOD.call(device.queue)),
                        isMetal ? MAX_METAL_SETS : Integer.MAX_VALUE,
                        isMetal,
                        () -> create(device, bindGroups));
    }

    private static WgpuQuerySet create(WgpuDevice device, BindGroups bindGroups) {
        WgpuStorage resolved = new WgpuStorage(device, bindGroups, Storage.Kind.DEVICE, SLOTS * RESOLVE_ALIGNMENT);
        try (Arena arena = Arena.ofConfined()) {
            Struct.Instance descriptor = Structs.QUERY_SET_DESCRIPTOR
                    .allocate(arena)
                    .label("Sugarcube timestamps", arena)
                    .set("type", Code.QUERY_TYPE_TIMESTAMP)
                    .set("count", SLOTS);
            return new WgpuQuerySet(
                    device.create("make a query set", Wgpu.CREATE_QUERY_SET, descriptor, Wgpu.QUERY_SET_RELEASE),
                    resolved);
        } catch (RuntimeException e) {
            resolved.close();
            throw e;
        }
    }

    static WgpuQuerySet of(QuerySet set) {
        return (WgpuQuerySet) set;
    }

    /** Where wgpu is told to put the results. */
    static Span resultsOf(Resolve resolve) {
        return new Span(
                of(resolve.set()).resolved,
                resolve.first() * RESOLVE_ALIGNMENT,
                resolve.to().bytes());
    }

    @Override
    public void close() {
        Wgpu.QUERY_SET_RELEASE.call(handle);
        resolved.close();
    }
}
