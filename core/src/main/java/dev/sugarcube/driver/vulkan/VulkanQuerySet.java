package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.VK10.VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
import static org.lwjgl.vulkan.VK10.VK_QUERY_RESULT_64_BIT;
import static org.lwjgl.vulkan.VK10.VK_QUERY_RESULT_WAIT_BIT;
import static org.lwjgl.vulkan.VK10.VK_QUERY_TYPE_TIMESTAMP;
import static org.lwjgl.vulkan.VK10.vkCmdCopyQueryPoolResults;
import static org.lwjgl.vulkan.VK10.vkCmdResetQueryPool;
import static org.lwjgl.vulkan.VK10.vkCmdWriteTimestamp;
import static org.lwjgl.vulkan.VK10.vkCreateQueryPool;
import static org.lwjgl.vulkan.VK10.vkDestroyQueryPool;
import static org.lwjgl.vulkan.VK12.vkGetPhysicalDeviceProperties;
import static org.lwjgl.vulkan.VK12.vkGetPhysicalDeviceQueueFamilyProperties;

import dev.sugarcube.driver.QuerySet;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Timestamps;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkCommandBuffer;
import org.lwjgl.vulkan.VkDevice;
import org.lwjgl.vulkan.VkPhysicalDeviceProperties;
import org.lwjgl.vulkan.VkQueryPoolCreateInfo;
import org.lwjgl.vulkan.VkQueueFamilyProperties;

/** A pool of timestamp queries. */
record VulkanQuerySet(VkDevice device, long handle) implements QuerySet {
    /** The clock of a queue, or null if it has none. */
    static @Nullable Timestamps clockOf(VkDevice device, int queueFamily) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            var families = VkQueueFamilyProperties.calloc(queueFamily + 1, stack);
            vkGetPhysicalDeviceQueueFamilyProperties(device.getPhysicalDevice(), stack.ints(queueFamily + 1), families);
            var properties = VkPhysicalDeviceProperties.calloc(stack);
            vkGetPhysicalDeviceProperties(device.getPhysicalDevice(), properties);
            return families.get(queueFamily).timestampValidBits() == 0
                    ? null
                    : new Timestamps(
                            properties.limits().timestampPeriod(), Integer.MAX_VALUE, false, () -> create(device));
        }
    }

    private static VulkanQuerySet create(VkDevice device) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            LongBuffer handle = stack.mallocLong(1);
            var info = VkQueryPoolCreateInfo.calloc(stack)
                    .sType$Default()
                    .queryType(VK_QUERY_TYPE_TIMESTAMP)
                    .queryCount(SLOTS);
            Results.check(vkCreateQueryPool(device, info, null, handle), "vkCreateQueryPool");
            return new VulkanQuerySet(device, handle.get(0));
        }
    }

    void stamp(VkCommandBuffer buffer, int slot) {
        vkCmdResetQueryPool(buffer, handle, slot, 1);
        vkCmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, handle, slot);
    }

    void resolve(VkCommandBuffer buffer, int first, int count, Span to) {
        int flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
        vkCmdCopyQueryPoolResults(buffer, handle, first, count, to.storage().handle(), to.offset(), Long.BYTES, flags);
    }

    @Override
    public void close() {
        vkDestroyQueryPool(device, handle, null);
    }
}
