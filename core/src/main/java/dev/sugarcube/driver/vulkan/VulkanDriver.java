package dev.sugarcube.driver.vulkan;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Driver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.lwjgl.system.Configuration;

/** Vulkan 1.2 through LWJGL. Devices share an instance, which lasts until the JVM exits. */
public final class VulkanDriver implements Driver {
    /** NVIDIA's list of extensions overflows LWJGL's default of 64 KiB. */
    private static final int STACK_KIB = 512;

    private final ReentrantLock lock = new ReentrantLock();
    private final Map<Boolean, VulkanInstance> instancesByStrictness = new HashMap<>();

    @Override
    public String name() {
        return "vulkan";
    }

    @Override
    public List<Adapter> adapters(Config config) {
        lock.lock();
        try {
            configureLwjgl();
            return instancesByStrictness
                    .computeIfAbsent(config.get(Key.STRICT), VulkanInstance::new)
                    .adapters();
        } catch (LinkageError e) {
            throw new SugarcubeException(
                    "The Vulkan loader cannot be loaded: " + e.getMessage()
                            + "\nFix: install the GPU's driver and the Vulkan loader (libvulkan1 on Debian and Ubuntu).",
                    e);
        } finally {
            lock.unlock();
        }
    }

    private static void configureLwjgl() {
        // The default backend uses Unsafe, which the JDK warns about.
        if (Configuration.MEMORY_BACKEND.get() == null) {
            Configuration.MEMORY_BACKEND.set("ffm");
        }
        if (Configuration.STACK_SIZE.get() == null) {
            Configuration.STACK_SIZE.set(STACK_KIB);
        }
    }

    /** On NVIDIA the JVM crashes as it exits unless the instance was destroyed. */
    @Override
    public void shutDown() {
        lock.lock();
        try {
            instancesByStrictness.values().forEach(VulkanInstance::destroy);
            instancesByStrictness.clear();
        } finally {
            lock.unlock();
        }
    }
}
