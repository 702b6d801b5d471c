package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.VK12.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
import static org.lwjgl.vulkan.VK12.VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
import static org.lwjgl.vulkan.VK12.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
import static org.lwjgl.vulkan.VK12.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
import static org.lwjgl.vulkan.VK12.vkGetPhysicalDeviceMemoryProperties;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.driver.Storage;
import java.util.List;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkPhysicalDevice;
import org.lwjgl.vulkan.VkPhysicalDeviceMemoryProperties;

/** Chooses among a device's memory types. */
final class MemoryTypes {
    private static final int MAPPABLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

    private final int[] flags;
    private final long[] heapBytes;

    MemoryTypes(VkPhysicalDevice physical) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            VkPhysicalDeviceMemoryProperties memory = VkPhysicalDeviceMemoryProperties.calloc(stack);
            vkGetPhysicalDeviceMemoryProperties(physical, memory);
            flags = new int[memory.memoryTypeCount()];
            heapBytes = new long[flags.length];
            for (int i = 0; i < flags.length; i++) {
                flags[i] = memory.memoryTypes(i).propertyFlags();
                heapBytes[i] =
                        memory.memoryHeaps(memory.memoryTypes(i).heapIndex()).size();
            }
        }
    }

    long deviceBytes() {
        return heapBytes[choose(Storage.Kind.DEVICE, -1)];
    }

    /** The best of the allowed types. The specification lists the plainer of two types first. */
    int choose(Storage.Kind kind, int allowed) {
        // Reading memory that the host does not cache is very slow.
        List<Integer> wishes = kind == Storage.Kind.DEVICE
                ? List.of(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0)
                : List.of(MAPPABLE | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, MAPPABLE);
        for (int wish : wishes) {
            for (int i = 0; i < flags.length; i++) {
                if ((allowed >> i & 1) != 0 && (flags[i] & wish) == wish) {
                    return i;
                }
            }
        }
        throw new DeviceMemoryException("Vulkan offers no memory type for " + kind);
    }
}
