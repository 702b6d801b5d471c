package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.VK12.VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
import static org.lwjgl.vulkan.VK12.VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
import static org.lwjgl.vulkan.VK12.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
import static org.lwjgl.vulkan.VK12.VK_BUFFER_USAGE_TRANSFER_DST_BIT;
import static org.lwjgl.vulkan.VK12.VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
import static org.lwjgl.vulkan.VK12.VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
import static org.lwjgl.vulkan.VK12.VK_WHOLE_SIZE;
import static org.lwjgl.vulkan.VK12.vkAllocateMemory;
import static org.lwjgl.vulkan.VK12.vkBindBufferMemory;
import static org.lwjgl.vulkan.VK12.vkCreateBuffer;
import static org.lwjgl.vulkan.VK12.vkDestroyBuffer;
import static org.lwjgl.vulkan.VK12.vkFreeMemory;
import static org.lwjgl.vulkan.VK12.vkGetBufferDeviceAddress;
import static org.lwjgl.vulkan.VK12.vkGetBufferMemoryRequirements;
import static org.lwjgl.vulkan.VK12.vkMapMemory;

import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkBufferCreateInfo;
import org.lwjgl.vulkan.VkBufferDeviceAddressInfo;
import org.lwjgl.vulkan.VkDevice;
import org.lwjgl.vulkan.VkMemoryAllocateFlagsInfo;
import org.lwjgl.vulkan.VkMemoryAllocateInfo;
import org.lwjgl.vulkan.VkMemoryRequirements;

/** A buffer with memory of its own. All but device storage stays mapped. */
final class VulkanStorage implements Storage {
    private static final int USAGE = VK_BUFFER_USAGE_TRANSFER_SRC_BIT
            | VK_BUFFER_USAGE_TRANSFER_DST_BIT
            | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
            | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT
            | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;

    private final VkDevice device;
    private final Heaps heaps;
    private long buffer;
    private Heaps.@Nullable Memory memory;
    private long address;
    private MemorySegment host = MemorySegment.NULL;

    VulkanStorage(VkDevice device, Heaps heaps, Kind kind, long bytes) {
        this.device = device;
        this.heaps = heaps;
        try (MemoryStack stack = MemoryStack.stackPush()) {
            create(stack, kind, bytes);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @SuppressWarnings("restricted")
    private void create(MemoryStack stack, Kind kind, long bytes) {
        LongBuffer handle = stack.mallocLong(1);
        VkBufferCreateInfo info =
                VkBufferCreateInfo.calloc(stack).sType$Default().size(bytes).usage(USAGE);
        Results.check(vkCreateBuffer(device, info, null, handle), "vkCreateBuffer");
        buffer = handle.get(0);
        VkMemoryRequirements needs = VkMemoryRequirements.calloc(stack);
        vkGetBufferMemoryRequirements(device, buffer, needs);
        VkMemoryAllocateInfo request = VkMemoryAllocateInfo.calloc(stack)
                .sType$Default()
                .allocationSize(needs.size())
                .pNext(VkMemoryAllocateFlagsInfo.calloc(stack)
                        .sType$Default()
                        .flags(VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT));
        memory = heaps.allocate(kind, needs.memoryTypeBits(), needs.size(), type -> {
            Results.check(vkAllocateMemory(device, request.memoryTypeIndex(type), null, handle), "vkAllocateMemory");
            return handle.get(0);
        });
        Results.check(vkBindBufferMemory(device, buffer, memory.handle(), 0), "vkBindBufferMemory");
        address = vkGetBufferDeviceAddress(
                device, VkBufferDeviceAddressInfo.calloc(stack).sType$Default().buffer(buffer));
        if (kind != Kind.DEVICE) {
            PointerBuffer mapped = stack.mallocPointer(1);
            Results.check(vkMapMemory(device, memory.handle(), 0, VK_WHOLE_SIZE, 0, mapped), "vkMapMemory");
            host = MemorySegment.ofAddress(mapped.get(0)).reinterpret(bytes);
        }
    }

    static long addressOf(Span span) {
        return ((VulkanStorage) span.storage()).address + span.offset();
    }

    boolean isMapped() {
        return host.byteSize() > 0;
    }

    @Override
    public MemorySegment host() {
        return host;
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public long handle() {
        return buffer;
    }

    @Override
    public void close() {
        vkDestroyBuffer(device, buffer, null);
        if (memory != null) {
            vkFreeMemory(device, memory.handle(), null);
            heaps.freed(memory);
        }
    }
}
