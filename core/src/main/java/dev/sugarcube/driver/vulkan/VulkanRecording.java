package dev.sugarcube.driver.vulkan;

import dev.sugarcube.driver.Recording;
import java.util.Set;

/** A command buffer that is submitted again and again, and the stages that its commands run in. */
record VulkanRecording(CommandBuffers.Slot slot, Set<Barriers.Stage> stages) implements Recording {
    @Override
    public void close() {
        slot.free();
    }
}
