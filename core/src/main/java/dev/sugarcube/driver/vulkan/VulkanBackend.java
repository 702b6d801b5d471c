package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.VK12.VK_COMMAND_BUFFER_LEVEL_PRIMARY;
import static org.lwjgl.vulkan.VK12.VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
import static org.lwjgl.vulkan.VK12.VK_NULL_HANDLE;
import static org.lwjgl.vulkan.VK12.VK_OBJECT_TYPE_BUFFER;
import static org.lwjgl.vulkan.VK12.VK_OBJECT_TYPE_PIPELINE;
import static org.lwjgl.vulkan.VK12.VK_SEMAPHORE_TYPE_TIMELINE;
import static org.lwjgl.vulkan.VK12.VK_SHADER_STAGE_COMPUTE_BIT;
import static org.lwjgl.vulkan.VK12.VK_TIMEOUT;
import static org.lwjgl.vulkan.VK12.vkAllocateCommandBuffers;
import static org.lwjgl.vulkan.VK12.vkCreateCommandPool;
import static org.lwjgl.vulkan.VK12.vkCreatePipelineLayout;
import static org.lwjgl.vulkan.VK12.vkCreateSemaphore;
import static org.lwjgl.vulkan.VK12.vkDestroyCommandPool;
import static org.lwjgl.vulkan.VK12.vkDestroyDevice;
import static org.lwjgl.vulkan.VK12.vkDestroyPipelineLayout;
import static org.lwjgl.vulkan.VK12.vkDestroySemaphore;
import static org.lwjgl.vulkan.VK12.vkDeviceWaitIdle;
import static org.lwjgl.vulkan.VK12.vkGetDeviceQueue;
import static org.lwjgl.vulkan.VK12.vkQueueSubmit;
import static org.lwjgl.vulkan.VK12.vkWaitSemaphores;

import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.emit.Signature;
import dev.sugarcube.emit.Target;
import dev.sugarcube.emit.spirv.SpirvTarget;
import dev.sugarcube.ir.Element;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkCommandBuffer;
import org.lwjgl.vulkan.VkCommandBufferAllocateInfo;
import org.lwjgl.vulkan.VkCommandPoolCreateInfo;
import org.lwjgl.vulkan.VkDevice;
import org.lwjgl.vulkan.VkPipelineLayoutCreateInfo;
import org.lwjgl.vulkan.VkPushConstantRange;
import org.lwjgl.vulkan.VkQueue;
import org.lwjgl.vulkan.VkSemaphoreCreateInfo;
import org.lwjgl.vulkan.VkSemaphoreTypeCreateInfo;
import org.lwjgl.vulkan.VkSemaphoreWaitInfo;
import org.lwjgl.vulkan.VkSubmitInfo;
import org.lwjgl.vulkan.VkTimelineSemaphoreSubmitInfo;

/** A logical device with one queue. Tickets are the values of a timeline semaphore. */
final class VulkanBackend implements Backend {
    /** A command buffer, with the memory for its spilled arguments. It can be reused once its ticket has completed. */
    private record Slot(VkCommandBuffer buffer, @Nullable Storage spill, long ticket) {}

    private final VulkanInstance instance;
    private final VkDevice device;
    private final SpirvTarget target;
    private final MemoryTypes memoryTypes;
    private final int queueFamily;
    private final VkQueue queue;
    private final long layout;
    private final long commandPool;
    private final long timeline;
    private final Recorder recorder;
    private final Deque<Slot> slots = new ArrayDeque<>();
    private long submittedTicket;
    private volatile long completedTicket;

    VulkanBackend(VulkanInstance instance, VkDevice device, int queueFamily, SpirvTarget target) {
        this.instance = instance;
        this.device = device;
        this.target = target;
        this.queueFamily = queueFamily;
        this.memoryTypes = new MemoryTypes(device.getPhysicalDevice());
        try (MemoryStack stack = MemoryStack.stackPush()) {
            PointerBuffer pointer = stack.mallocPointer(1);
            vkGetDeviceQueue(device, queueFamily, 0, pointer);
            queue = new VkQueue(pointer.get(0), device);

            LongBuffer handle = stack.mallocLong(1);
            VkPushConstantRange.Buffer range = VkPushConstantRange.calloc(1, stack)
                    .stageFlags(VK_SHADER_STAGE_COMPUTE_BIT)
                    .size(target.pushConstantBytes());
            var layoutInfo =
                    VkPipelineLayoutCreateInfo.calloc(stack).sType$Default().pPushConstantRanges(range);
            Results.check(vkCreatePipelineLayout(device, layoutInfo, null, handle), "vkCreatePipelineLayout");
            layout = handle.get(0);

            var poolInfo = VkCommandPoolCreateInfo.calloc(stack)
                    .sType$Default()
                    .flags(VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT)
                    .queueFamilyIndex(queueFamily);
            Results.check(vkCreateCommandPool(device, poolInfo, null, handle), "vkCreateCommandPool");
            commandPool = handle.get(0);

            var semaphoreInfo = VkSemaphoreCreateInfo.calloc(stack)
                    .sType$Default()
                    .pNext(VkSemaphoreTypeCreateInfo.calloc(stack)
                            .sType$Default()
                            .semaphoreType(VK_SEMAPHORE_TYPE_TIMELINE));
            Results.check(vkCreateSemaphore(device, semaphoreInfo, null, handle), "vkCreateSemaphore");
            timeline = handle.get(0);
        }
        recorder = new Recorder(layout, target.pushConstantBytes());
    }

    @Override
    public Target target() {
        return target;
    }

    @Override
    public Storage allocate(Storage.Kind kind, Element element, long bytes) {
        Storage storage = new VulkanStorage(device, memoryTypes, kind, bytes);
        instance.label(device, VK_OBJECT_TYPE_BUFFER, storage.handle(), "Sugarcube ".concat(kind.name()));
        return storage;
    }

    @Override
    public Pipeline load(byte[] code, Signature signature) {
        VulkanPipeline pipeline = VulkanPipeline.create(device, layout, code, target.arguments(signature));
        instance.label(device, VK_OBJECT_TYPE_PIPELINE, pipeline.handle(), signature.name());
        return pipeline;
    }

    @Override
    public long submit(List<Command> commands) {
        Slot slot = !slots.isEmpty() && slots.getFirst().ticket() <= completedTicket ? slots.removeFirst() : newSlot();
        Storage spill = slot.spill();
        try (MemoryStack stack = MemoryStack.stackPush()) {
            long spillBytes = Recorder.spillBytes(commands);
            if (spillBytes > (spill == null ? 0 : spill.host().byteSize())) {
                Storage larger = allocate(Storage.Kind.UPLOAD, Element.BYTE, 2 * spillBytes);
                closeSpill(slot);
                spill = larger;
            }
            recorder.record(slot.buffer(), commands, spill);
            VkSubmitInfo info = VkSubmitInfo.calloc(stack)
                    .sType$Default()
                    .pCommandBuffers(stack.pointers(slot.buffer()))
                    .pSignalSemaphores(stack.longs(timeline))
                    .pNext(VkTimelineSemaphoreSubmitInfo.calloc(stack)
                            .sType$Default()
                            .pSignalSemaphoreValues(stack.longs(submittedTicket + 1)));
            Results.check(vkQueueSubmit(queue, info, VK_NULL_HANDLE), "vkQueueSubmit");
            return ++submittedTicket;
        } catch (RuntimeException e) {
            recorder.discard();
            throw e;
        } finally {
            slots.add(new Slot(slot.buffer(), spill, submittedTicket));
        }
    }

    private Slot newSlot() {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            PointerBuffer handle = stack.mallocPointer(1);
            var info = VkCommandBufferAllocateInfo.calloc(stack)
                    .sType$Default()
                    .commandPool(commandPool)
                    .level(VK_COMMAND_BUFFER_LEVEL_PRIMARY)
                    .commandBufferCount(1);
            Results.check(vkAllocateCommandBuffers(device, info, handle), "vkAllocateCommandBuffers");
            return new Slot(new VkCommandBuffer(handle.get(0), device), null, 0);
        }
    }

    private static void closeSpill(Slot slot) {
        if (slot.spill() != null) {
            slot.spill().close();
        }
    }

    @Override
    public boolean await(long ticket, Duration timeout) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            VkSemaphoreWaitInfo info = VkSemaphoreWaitInfo.calloc(stack)
                    .sType$Default()
                    .semaphoreCount(1)
                    .pSemaphores(stack.longs(timeline))
                    .pValues(stack.longs(ticket));
            int result = vkWaitSemaphores(device, info, timeout.toNanos());
            if (result == VK_TIMEOUT) {
                return false;
            }
            Results.check(result, "vkWaitSemaphores");
            completedTicket = ticket;
            return true;
        }
    }

    @Override
    public List<String> takeMessages() {
        return instance.takeMessages();
    }

    @Override
    public Map<String, Long> handles() {
        return Map.of(
                "instance", device.getPhysicalDevice().getInstance().address(),
                "physicalDevice", device.getPhysicalDevice().address(),
                "device", device.address(),
                "queue", queue.address(),
                "queueFamily", (long) queueFamily);
    }

    @Override
    public void close() {
        // A probe may still be in flight. After a loss this fails, and destroying is allowed all the same.
        vkDeviceWaitIdle(device);
        slots.forEach(VulkanBackend::closeSpill);
        recorder.close();
        vkDestroySemaphore(device, timeline, null);
        vkDestroyCommandPool(device, commandPool, null);
        vkDestroyPipelineLayout(device, layout, null);
        vkDestroyDevice(device, null);
    }
}
