package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.VK10.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
import static org.lwjgl.vulkan.VK10.VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
import static org.lwjgl.vulkan.VK12.VK_NULL_HANDLE;
import static org.lwjgl.vulkan.VK12.VK_OBJECT_TYPE_BUFFER;
import static org.lwjgl.vulkan.VK12.VK_OBJECT_TYPE_PIPELINE;
import static org.lwjgl.vulkan.VK12.VK_SEMAPHORE_TYPE_TIMELINE;
import static org.lwjgl.vulkan.VK12.VK_SHADER_STAGE_COMPUTE_BIT;
import static org.lwjgl.vulkan.VK12.VK_TIMEOUT;
import static org.lwjgl.vulkan.VK12.vkCreatePipelineLayout;
import static org.lwjgl.vulkan.VK12.vkCreateSemaphore;
import static org.lwjgl.vulkan.VK12.vkDestroyDevice;
import static org.lwjgl.vulkan.VK12.vkDestroyPipelineLayout;
import static org.lwjgl.vulkan.VK12.vkDestroySemaphore;
import static org.lwjgl.vulkan.VK12.vkDeviceWaitIdle;
import static org.lwjgl.vulkan.VK12.vkGetDeviceQueue;
import static org.lwjgl.vulkan.VK12.vkGetSemaphoreCounterValue;
import static org.lwjgl.vulkan.VK12.vkQueueSubmit;
import static org.lwjgl.vulkan.VK12.vkWaitSemaphores;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.spirv.SpirvTarget;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.AdapterKind;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Recording;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.driver.Timestamps;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.vulkan.VkCommandBuffer;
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
    /** A thread that sleeps in NVIDIA's wait wakes 0.1 to 0.5 ms late, which only a longer wait can afford. */
    private static final long GPU_SPIN_NANOS = 5_000_000;

    private final long spinNanos;
    private final VulkanInstance instance;
    private final VkDevice device;
    private final SpirvTarget target;
    private final Heaps heaps;
    private final SubgroupWidths subgroups;
    private final boolean hasWatchdog;
    private final int queueFamily;
    private final VkQueue queue;
    private final long layout;
    private final CommandBuffers commandBuffers;
    private final long timeline;
    private final CommandRecorder recorder;

    private long submittedTicket;
    private volatile long completedTicket;

    VulkanBackend(
            VulkanInstance instance, VkDevice device, int queueFamily, VulkanAdapter adapter, SpirvTarget target) {
        this.spinNanos = adapter.kind() == AdapterKind.SOFTWARE ? 0 : GPU_SPIN_NANOS;
        this.instance = instance;
        this.device = device;
        this.target = target;
        this.queueFamily = queueFamily;
        this.heaps = adapter.emptyHeaps();
        this.subgroups = adapter.subgroupWidths();
        this.hasWatchdog = adapter.hasWatchdog();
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

            var semaphoreInfo = VkSemaphoreCreateInfo.calloc(stack)
                    .sType$Default()
                    .pNext(VkSemaphoreTypeCreateInfo.calloc(stack)
                            .sType$Default()
                            .semaphoreType(VK_SEMAPHORE_TYPE_TIMELINE));
            Results.check(vkCreateSemaphore(device, semaphoreInfo, null, handle), "vkCreateSemaphore");
            timeline = handle.get(0);
        }
        commandBuffers =
                new CommandBuffers(device, queueFamily, bytes -> allocate(Storage.Kind.UPLOAD, Element.BYTE, bytes));
        recorder = new CommandRecorder(layout, target.pushConstantBytes(), VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    }

    @Override
    public Target target() {
        return target;
    }

    @Override
    public Storage allocate(Storage.Kind kind, Element element, long bytes) {
        Storage storage = new VulkanStorage(device, heaps, kind, bytes);
        instance.label(device, VK_OBJECT_TYPE_BUFFER, storage.handle(), "Sugarcube ".concat(kind.name()));
        return storage;
    }

    @Override
    public Pipeline load(byte[] code, Signature signature) {
        VulkanPipeline pipeline = VulkanPipeline.create(
                device, layout, code, target.arguments(signature), subgroups.requestFor(signature));
        instance.label(device, VK_OBJECT_TYPE_PIPELINE, pipeline.handle(), signature.name());
        return pipeline;
    }

    @Override
    public long submit(List<Command> commands) {
        List<CommandBuffers.Slot> taken = new ArrayList<>(1);
        try {
            enqueue(record(commands, taken));
        } catch (RuntimeException | Error e) {
            recorder.discard();
            // One that is still recording could not be begun again.
            taken.forEach(CommandBuffers.Slot::free);
            throw e;
        }
        try {
            taken.forEach(slot -> commandBuffers.giveBack(slot, submittedTicket));
        } catch (OutOfMemoryError _) {
            // The work is on its way, and its command buffers go with their pool.
        }
        return submittedTicket;
    }

    @Override
    public boolean mayHaveSubmittedSome() {
        return false;
    }

    /** Returns the prebuilt command buffers, and new ones for what stands between them. */
    private List<VkCommandBuffer> record(List<Command> commands, List<CommandBuffers.Slot> taken) {
        List<VkCommandBuffer> buffers = new ArrayList<>(1);
        for (int start = 0, end = 0; end <= commands.size(); end++) {
            VulkanRecording next = end < commands.size() && commands.get(end) instanceof Replay(var recording)
                    ? (VulkanRecording) recording
                    : null;
            if (next != null || (end == commands.size() && start < end)) {
                taken.add(commandBuffers.take(completedTicket));
                recorder.record(taken.getLast(), commands.subList(start, end), next == null ? Set.of() : next.stages());
                buffers.add(taken.getLast().buffer);
                start = end + 1;
            }
            if (next != null) {
                buffers.add(next.slot().buffer);
            }
        }
        return buffers;
    }

    private void enqueue(List<VkCommandBuffer> buffers) {
        PointerBuffer handles = MemoryUtil.memAllocPointer(buffers.size() + 1);
        try (MemoryStack stack = MemoryStack.stackPush()) {
            buffers.forEach(handles::put);
            VkSubmitInfo info = VkSubmitInfo.calloc(stack)
                    .sType$Default()
                    .pCommandBuffers(handles.flip())
                    .pSignalSemaphores(stack.longs(timeline))
                    .pNext(VkTimelineSemaphoreSubmitInfo.calloc(stack)
                            .sType$Default()
                            .pSignalSemaphoreValues(stack.longs(submittedTicket + 1)));
            Results.check(vkQueueSubmit(queue, info, VK_NULL_HANDLE), "vkQueueSubmit");
            submittedTicket++;
        } finally {
            MemoryUtil.memFree(handles);
        }
    }

    @Override
    public Recording prebuild(List<Command> commands) {
        CommandBuffers.Slot slot = commandBuffers.take(completedTicket);
        try (CommandRecorder own =
                new CommandRecorder(layout, target.pushConstantBytes(), VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT)) {
            own.record(slot, commands, Set.of());
            return new VulkanRecording(slot, own.stagesUsed());
        } catch (RuntimeException | Error e) {
            slot.free();
            throw e;
        }
    }

    @Override
    public @Nullable Timestamps timestamps() {
        return VulkanQuerySet.clockOf(device, queueFamily);
    }

    @Override
    public void trim() {
        commandBuffers.trim(completedTicket);
    }

    @Override
    public boolean await(long ticket, Duration timeout) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            VkSemaphoreWaitInfo info = VkSemaphoreWaitInfo.calloc(stack)
                    .sType$Default()
                    .semaphoreCount(1)
                    .pSemaphores(stack.longs(timeline))
                    .pValues(stack.longs(ticket));
            long spinEnd = System.nanoTime() + Math.min(spinNanos, timeout.toNanos());
            int result = VK_TIMEOUT;
            while (result == VK_TIMEOUT && System.nanoTime() - spinEnd < 0) {
                result = vkWaitSemaphores(device, info, 0);
            }
            if (result == VK_TIMEOUT) {
                result = vkWaitSemaphores(device, info, Math.max(0, timeout.toNanos() - spinNanos));
            }
            if (result == VK_TIMEOUT) {
                return false;
            }
            Results.check(result, "vkWaitSemaphores");
            if (hasWatchdog) {
                requireNoReset(stack.mallocLong(1));
            }
            completedTicket = ticket;
            return true;
        }
    }

    /** A wait on a lost device may succeed. Windows ends all waits at a reset, by giving semaphores their largest value. */
    private void requireNoReset(LongBuffer value) {
        Results.check(vkGetSemaphoreCounterValue(device, timeline, value), "vkGetSemaphoreCounterValue");
        if (value.get(0) < 0) {
            throw new DeviceLostException("the system has reset the GPU");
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
        commandBuffers.close();
        recorder.close();
        vkDestroySemaphore(device, timeline, null);

        vkDestroyPipelineLayout(device, layout, null);
        vkDestroyDevice(device, null);
    }
}
