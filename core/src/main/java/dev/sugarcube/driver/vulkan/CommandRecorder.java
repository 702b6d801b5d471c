package dev.sugarcube.driver.vulkan;

import static java.util.Objects.requireNonNull;
import static org.lwjgl.vulkan.VK12.VK_NULL_HANDLE;
import static org.lwjgl.vulkan.VK12.VK_PIPELINE_BIND_POINT_COMPUTE;
import static org.lwjgl.vulkan.VK12.VK_SHADER_STAGE_COMPUTE_BIT;
import static org.lwjgl.vulkan.VK12.vkBeginCommandBuffer;
import static org.lwjgl.vulkan.VK12.vkCmdBindPipeline;
import static org.lwjgl.vulkan.VK12.vkCmdCopyBuffer;
import static org.lwjgl.vulkan.VK12.vkCmdDispatch;
import static org.lwjgl.vulkan.VK12.vkCmdDispatchIndirect;
import static org.lwjgl.vulkan.VK12.vkCmdFillBuffer;
import static org.lwjgl.vulkan.VK12.vkCmdPushConstants;
import static org.lwjgl.vulkan.VK12.vkEndCommandBuffer;

import dev.sugarcube.compiler.emit.ArgumentBlock;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.Command.Stamp;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.vulkan.VkBufferCopy;
import org.lwjgl.vulkan.VkCommandBuffer;
import org.lwjgl.vulkan.VkCommandBufferBeginInfo;

/** Records commands into command buffers. Its native structs are made once, since this is the cost of every launch. */
final class CommandRecorder implements AutoCloseable {
    private final long layout;
    private final ByteBuffer pushed;
    private final VkCommandBufferBeginInfo begin;
    private final Barriers barriers = new Barriers();
    private final VkBufferCopy.Buffer region = VkBufferCopy.calloc(1);

    CommandRecorder(long layout, int pushConstantBytes, int usage) {
        this.begin = VkCommandBufferBeginInfo.calloc().sType$Default().flags(usage);
        this.layout = layout;
        this.pushed = MemoryUtil.memAlloc(pushConstantBytes);
    }

    /** The bytes that the commands' arguments need beyond the push constants. */
    private static long spillBytes(List<Command> commands) {
        long bytes = 0;
        for (Command command : commands) {
            if (command instanceof Dispatch dispatch) {
                bytes += spillBytes(((VulkanPipeline) dispatch.pipeline()).arguments());
            }
        }
        return bytes;
    }

    private static long spillBytes(ArgumentBlock arguments) {
        return arguments.isPushed() ? 0 : Math.ceilDiv(arguments.bytes(), Long.BYTES) * (long) Long.BYTES;
    }

    /** Records commands that are no replays, and then the barriers that a prebuilt buffer of the given stages needs. */
    void record(CommandBuffers.Slot slot, List<Command> commands, Set<Barriers.Stage> following) {
        VkCommandBuffer buffer = slot.buffer;
        Storage spill = slot.spill(spillBytes(commands));
        Results.check(vkBeginCommandBuffer(buffer, begin), "vkBeginCommandBuffer");
        long bound = VK_NULL_HANDLE;
        long spilled = 0;
        boolean downloads = false;
        for (Command command : commands) {
            switch (command) {
                case Dispatch dispatch -> {
                    VulkanPipeline pipeline = (VulkanPipeline) dispatch.pipeline();
                    if (pipeline.handle() != bound) {
                        vkCmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle());
                        bound = pipeline.handle();
                    }
                    long bytes = spillBytes(pipeline.arguments());
                    dispatch(buffer, dispatch, bytes == 0 ? null : new Span(requireNonNull(spill), spilled, bytes));
                    spilled += bytes;
                }
                case Barrier _ -> barriers.barrier();
                case Copy(var from, var to) -> {
                    barriers.before(buffer, Barriers.Stage.TRANSFER);
                    // On Macs with Intel's processors, MoltenVK gives one item all of a copy that is not whole words.
                    long words = from.bytes() / Integer.BYTES * Integer.BYTES;
                    copy(buffer, from, to, 0, words);
                    copy(buffer, from, to, words, from.bytes());
                    downloads |= ((VulkanStorage) to.storage()).isMapped();
                }
                case Fill(var span, var word) -> {
                    barriers.before(buffer, Barriers.Stage.TRANSFER);
                    vkCmdFillBuffer(buffer, span.storage().handle(), span.offset(), span.bytes(), word);
                }
                case Stamp(var set, var index) -> {
                    barriers.barrier();
                    ((VulkanQuerySet) set).stamp(buffer, index);
                }
                case Resolve resolve -> {
                    barriers.before(buffer, Barriers.Stage.TRANSFER);
                    ((VulkanQuerySet) resolve.set()).resolve(buffer, resolve.first(), resolve.count(), resolve.to());
                    downloads = true;
                }
                case Replay _ -> throw new IllegalArgumentException("A replay has a command buffer of its own");
            }
        }
        if (downloads) {
            barriers.finishDownloads(buffer);
        }
        following.forEach(stage -> barriers.before(buffer, stage));
        Results.check(vkEndCommandBuffer(buffer), "vkEndCommandBuffer");
    }

    Set<Barriers.Stage> stagesUsed() {
        return barriers.stagesUsed();
    }

    /** Takes back the last recording, which will not run. */
    void discard() {
        barriers.forget();
    }

    private void copy(VkCommandBuffer buffer, Span from, Span to, long start, long end) {
        if (start < end) {
            region.srcOffset(from.offset() + start)
                    .dstOffset(to.offset() + start)
                    .size(end - start);
            vkCmdCopyBuffer(buffer, from.storage().handle(), to.storage().handle(), region);
        }
    }

    private void dispatch(VkCommandBuffer buffer, Dispatch dispatch, @Nullable Span spill) {
        pushed.clear();
        ByteBuffer out = spill == null ? pushed : spill.host().asByteBuffer().order(ByteOrder.nativeOrder());
        ((VulkanPipeline) dispatch.pipeline())
                .arguments()
                .write(out, used -> VulkanStorage.addressOf(dispatch.span(used)), dispatch.scalars());
        if (spill != null) {
            pushed.putLong(VulkanStorage.addressOf(spill));
        }
        if (pushed.position() > 0) {
            vkCmdPushConstants(buffer, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, pushed.flip());
        }
        barriers.before(buffer, Barriers.Stage.COMPUTE);
        switch (dispatch.groups()) {
            case Groups.Counted(int x, int y, int z) -> vkCmdDispatch(buffer, x, y, z);
            case Groups.Indirect(Span counts) -> {
                barriers.before(buffer, Barriers.Stage.INDIRECT);
                vkCmdDispatchIndirect(buffer, counts.storage().handle(), counts.offset());
            }
        }
    }

    @Override
    public void close() {
        MemoryUtil.memFree(pushed);
        begin.free();
        barriers.close();
        region.free();
    }
}
