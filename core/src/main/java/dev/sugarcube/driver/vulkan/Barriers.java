package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.VK12.VK_ACCESS_HOST_READ_BIT;
import static org.lwjgl.vulkan.VK12.VK_ACCESS_INDIRECT_COMMAND_READ_BIT;
import static org.lwjgl.vulkan.VK12.VK_ACCESS_SHADER_READ_BIT;
import static org.lwjgl.vulkan.VK12.VK_ACCESS_SHADER_WRITE_BIT;
import static org.lwjgl.vulkan.VK12.VK_ACCESS_TRANSFER_READ_BIT;
import static org.lwjgl.vulkan.VK12.VK_ACCESS_TRANSFER_WRITE_BIT;
import static org.lwjgl.vulkan.VK12.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
import static org.lwjgl.vulkan.VK12.VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
import static org.lwjgl.vulkan.VK12.VK_PIPELINE_STAGE_HOST_BIT;
import static org.lwjgl.vulkan.VK12.VK_PIPELINE_STAGE_TRANSFER_BIT;
import static org.lwjgl.vulkan.VK12.vkCmdPipelineBarrier;

import java.util.EnumSet;
import java.util.Set;
import org.lwjgl.vulkan.VkCommandBuffer;
import org.lwjgl.vulkan.VkMemoryBarrier;

/**
 * Records barriers late, when the next command shows which stage has to wait. On NVIDIA one between two dispatches that
 * names the transfer stage too nearly doubles the time of a small kernel. The state carries over between submissions.
 */
final class Barriers implements AutoCloseable {
    enum Stage {
        COMPUTE(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT),
        TRANSFER(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT, VK_ACCESS_TRANSFER_WRITE_BIT),
        INDIRECT(VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT, 0),
        HOST(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT, 0);

        private final int bit;
        private final int reads;
        private final int writes;

        Stage(int bit, int reads, int writes) {
            this.bit = bit;
            this.reads = reads;
            this.writes = writes;
        }

        int position() {
            return Integer.numberOfTrailingZeros(bit);
        }
    }

    private static final Stage[] STAGES = Stage.values();

    private final VkMemoryBarrier.Buffer memory = VkMemoryBarrier.calloc(1).sType$Default();

    /** By the position of a stage's bit, the stages that it must wait for before its next command. */
    private final int[] owed = new int[Integer.SIZE];

    private int sinceLastBarrier;
    private final Set<Stage> used = EnumSet.noneOf(Stage.class);

    void barrier() {
        for (Stage stage : STAGES) {
            owed[stage.position()] |= sinceLastBarrier;
        }
        sinceLastBarrier = 0;
    }

    /** Call before each command. */
    void before(VkCommandBuffer buffer, Stage stage) {
        int earlier = owed[stage.position()];
        if (earlier != 0) {
            record(buffer, earlier, stage);
            owed[stage.position()] = 0;
        }
        sinceLastBarrier |= stage.bit;
        used.add(stage);
    }

    /** The stages of all commands so far. */
    Set<Stage> stagesUsed() {
        return used;
    }

    /** Lets the host read what the copies so far have written. */
    void finishDownloads(VkCommandBuffer buffer) {
        record(buffer, Stage.TRANSFER.bit, Stage.HOST);
    }

    /** For when what was recorded has not been submitted, so that its barriers count for nothing. */
    void forget() {
        sinceLastBarrier = Stage.COMPUTE.bit | Stage.TRANSFER.bit | Stage.INDIRECT.bit;
        barrier();
    }

    private void record(VkCommandBuffer buffer, int earlier, Stage later) {
        int written = 0;
        for (Stage stage : STAGES) {
            written |= (earlier & stage.bit) != 0 ? stage.writes : 0;
        }
        memory.srcAccessMask(written).dstAccessMask(later.reads | later.writes);
        vkCmdPipelineBarrier(buffer, earlier, later.bit, 0, memory, null, null);
    }

    @Override
    public void close() {
        memory.free();
    }
}
