package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.wgpu.ffi.NativeFunction;
import dev.sugarcube.driver.wgpu.ffi.Structs;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.lang.foreign.Arena;
import java.util.Map;

/** One reference to a native device, to its queue and to what it came from. */
final class WgpuDevice implements AutoCloseable {
    final long handle;
    final long queue;
    final ErrorTrap trap;
    private final long instance;
    private final long adapter;

    /** Takes over a reference to the device, and takes its own to the instance and the adapter. */
    WgpuDevice(long instance, long adapter, long handle, ErrorTrap trap) {
        this.instance = instance;
        this.adapter = adapter;
        this.handle = handle;
        this.trap = trap;
        this.queue = Wgpu.DEVICE_GET_QUEUE.call(handle);
        Wgpu.INSTANCE_ADD_REF.call(instance);
        Wgpu.ADAPTER_ADD_REF.call(adapter);
    }

    /** Calls one of the functions that make an object from a descriptor. */
    long create(String action, NativeFunction create, Struct.Instance descriptor, NativeFunction release) {
        return trap.create(action, () -> create.call(handle, descriptor.address()), release);
    }

    long createBuffer(String label, long usage, long bytes) {
        try (Arena arena = Arena.ofConfined()) {
            Struct.Instance descriptor = Structs.BUFFER_DESCRIPTOR
                    .allocate(arena)
                    .label(label, arena)
                    .set("usage", usage)
                    .set("size", bytes);
            return create("make a buffer", Wgpu.CREATE_BUFFER, descriptor, Wgpu.BUFFER_RELEASE);
        }
    }

    /** Runs the callbacks that are due, without waiting. */
    void poll() {
        trap.requireNotLost();
        Wgpu.DEVICE_POLL.call(handle, 0, 0);
    }

    Map<String, Long> handles() {
        return Map.of("instance", instance, "adapter", adapter, "device", handle, "queue", queue);
    }

    @Override
    public void close() {
        // Releasing a device waits for it, and wgpu aborts the process if that fails. Then it is left behind.
        if (trap.isUnsafeToWaitFor()) {
            AbandonedDevices.add();
        } else {
            Wgpu.QUEUE_RELEASE.call(queue);
            Wgpu.DEVICE_RELEASE.call(handle);
        }
        Wgpu.ADAPTER_RELEASE.call(adapter);
        Wgpu.INSTANCE_RELEASE.call(instance);
        trap.close();
    }
}
