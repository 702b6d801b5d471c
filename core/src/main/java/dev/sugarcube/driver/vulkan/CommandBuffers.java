package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.VK10.VK_COMMAND_BUFFER_LEVEL_PRIMARY;
import static org.lwjgl.vulkan.VK10.VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
import static org.lwjgl.vulkan.VK10.vkAllocateCommandBuffers;
import static org.lwjgl.vulkan.VK10.vkCreateCommandPool;
import static org.lwjgl.vulkan.VK10.vkDestroyCommandPool;
import static org.lwjgl.vulkan.VK10.vkFreeCommandBuffers;

import dev.sugarcube.driver.Storage;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkCommandBuffer;
import org.lwjgl.vulkan.VkCommandBufferAllocateInfo;
import org.lwjgl.vulkan.VkCommandPoolCreateInfo;
import org.lwjgl.vulkan.VkDevice;

/** A device's command buffers. One that has been submitted is used again once its ticket has completed. */
final class CommandBuffers implements AutoCloseable {
    /** A command buffer, with the memory for the arguments that do not fit its push constants. */
    final class Slot {
        final VkCommandBuffer buffer;
        private @Nullable Storage spill;
        private long ticket;

        private Slot(VkCommandBuffer buffer) {
            this.buffer = buffer;
        }

        @Nullable
        Storage spill(long bytes) {
            if (bytes > (spill == null ? 0 : spill.host().byteSize())) {
                Storage larger = allocator.apply(2 * bytes);
                closeSpill();
                spill = larger;
            }
            return spill;
        }

        void free() {
            vkFreeCommandBuffers(device, pool, buffer);
            closeSpill();
        }

        private void closeSpill() {
            if (spill != null) {
                spill.close();
            }
        }
    }

    private final VkDevice device;
    private final LongFunction<Storage> allocator;
    private final long pool;
    private final Deque<Slot> used = new ArrayDeque<>();

    CommandBuffers(VkDevice device, int queueFamily, LongFunction<Storage> allocator) {
        this.device = device;
        this.allocator = allocator;
        try (MemoryStack stack = MemoryStack.stackPush()) {
            LongBuffer handle = stack.mallocLong(1);
            var info = VkCommandPoolCreateInfo.calloc(stack)
                    .sType$Default()
                    .flags(VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT)
                    .queueFamilyIndex(queueFamily);
            Results.check(vkCreateCommandPool(device, info, null, handle), "vkCreateCommandPool");
            pool = handle.get(0);
        }
    }

    Slot take(long completedTicket) {
        if (!used.isEmpty() && used.getFirst().ticket <= completedTicket) {
            return used.removeFirst();
        }
        try (MemoryStack stack = MemoryStack.stackPush()) {
            PointerBuffer handle = stack.mallocPointer(1);
            var info = VkCommandBufferAllocateInfo.calloc(stack)
                    .sType$Default()
                    .commandPool(pool)
                    .level(VK_COMMAND_BUFFER_LEVEL_PRIMARY)
                    .commandBufferCount(1);
            Results.check(vkAllocateCommandBuffers(device, info, handle), "vkAllocateCommandBuffers");
            return new Slot(new VkCommandBuffer(handle.get(0), device));
        }
    }

    void giveBack(Slot slot, long ticket) {
        slot.ticket = ticket;
        used.add(slot);
    }

    void trim(long completedTicket) {
        while (!used.isEmpty() && used.getFirst().ticket <= completedTicket) {
            used.removeFirst().free();
        }
    }

    @Override
    public void close() {
        trim(Long.MAX_VALUE);
        vkDestroyCommandPool(device, pool, null);
    }
}
