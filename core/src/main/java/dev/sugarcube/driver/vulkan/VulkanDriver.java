package dev.sugarcube.driver.vulkan;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Driver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Vulkan 1.2 through LWJGL. Devices share an instance, which lasts until the JVM exits. */
public final class VulkanDriver implements Driver {
    private final Map<Boolean, VulkanInstance> instancesByStrictness = new HashMap<>();

    @Override
    public String name() {
        return "vulkan";
    }

    @Override
    public List<Adapter> adapters(Config config) {
        try {
            if (instancesByStrictness.isEmpty()) {
                Lwjgl.start();
            }
            return instancesByStrictness
                    .computeIfAbsent(config.get(Key.STRICT), VulkanInstance::new)
                    .adapters();
        } catch (LinkageError e) {
            throw new SugarcubeException(
                    "The Vulkan loader cannot be loaded: " + e.getMessage()
                            + "\nFix: install the GPU's driver and the Vulkan loader (libvulkan1 on Debian and Ubuntu).",
                    e);
        }
    }

    /** On NVIDIA the JVM crashes as it exits unless the instance was destroyed. */
    @Override
    public void shutDown() {
        instancesByStrictness.values().forEach(VulkanInstance::destroy);
        instancesByStrictness.clear();
    }
}
