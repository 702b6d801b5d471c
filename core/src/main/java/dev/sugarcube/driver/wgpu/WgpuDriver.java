package dev.sugarcube.driver.wgpu;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.lower.groups.GridMapping;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Driver;
import dev.sugarcube.driver.wgpu.ffi.WgpuLibrary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;

/** wgpu-native through the foreign function API. Devices share an instance, which lasts until the JVM exits. */
public final class WgpuDriver implements Driver {
    /** The library and its log belong to the process. */
    private static final ReentrantLock LOCK = new ReentrantLock();

    private final Map<Boolean, WgpuInstance> instancesByStrictness = new HashMap<>();

    @Override
    public String name() {
        return "wgpu";
    }

    @Override
    public List<Adapter> adapters(Config config) {
        LOCK.lock();
        try {
            WgpuLibrary.load(config);
            return instancesByStrictness
                    .computeIfAbsent(config.get(Key.STRICT), WgpuInstance::new)
                    .adapters();
        } finally {
            LOCK.unlock();
        }
    }

    /** An adapter that opens to a device which the application has made, given as wgpu's handles. */
    public static Adapter adopt(long instance, long adapter, long device, Config config) {
        LOCK.lock();
        try {
            WgpuLibrary.load(config);
        } finally {
            LOCK.unlock();
        }
        WgpuAdapter adopted = WgpuAdapter.adopting(instance, adapter, device);
        if (!adopted.runsKernels()) {
            throw new SugarcubeException("The wgpu device cannot run groups of " + GridMapping.GROUP_SIZE
                    + " items.\nFix: request it with at least WebGPU's default limits.");
        }
        return adopted;
    }

    /** On NVIDIA the JVM crashes as it exits unless the Vulkan instance was destroyed. */
    @Override
    public void shutDown() {
        LOCK.lock();
        try {
            instancesByStrictness.values().forEach(WgpuInstance::release);
            instancesByStrictness.clear();
            AbandonedDevices.skipExitHandlers();
        } finally {
            LOCK.unlock();
        }
    }
}
