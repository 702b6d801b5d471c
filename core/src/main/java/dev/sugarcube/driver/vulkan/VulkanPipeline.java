package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.EXTSubgroupSizeControl.VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
import static org.lwjgl.vulkan.VK12.VK_NULL_HANDLE;
import static org.lwjgl.vulkan.VK12.VK_SHADER_STAGE_COMPUTE_BIT;
import static org.lwjgl.vulkan.VK12.vkCreateComputePipelines;
import static org.lwjgl.vulkan.VK12.vkCreateShaderModule;
import static org.lwjgl.vulkan.VK12.vkDestroyPipeline;
import static org.lwjgl.vulkan.VK12.vkDestroyShaderModule;

import dev.sugarcube.compiler.emit.ArgumentBlock;
import dev.sugarcube.driver.Pipeline;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.system.MemoryUtil;
import org.lwjgl.vulkan.VkComputePipelineCreateInfo;
import org.lwjgl.vulkan.VkDevice;
import org.lwjgl.vulkan.VkPipelineShaderStageRequiredSubgroupSizeCreateInfo;
import org.lwjgl.vulkan.VkShaderModuleCreateInfo;

/** A compute pipeline, and the layout of its arguments. */
record VulkanPipeline(VkDevice device, long handle, ArgumentBlock arguments) implements Pipeline {
    static VulkanPipeline create(
            VkDevice device, long layout, byte[] spirv, ArgumentBlock arguments, SubgroupWidths.Request subgroups) {
        ByteBuffer code = MemoryUtil.memAlloc(spirv.length);
        long module = VK_NULL_HANDLE;
        try (MemoryStack stack = MemoryStack.stackPush()) {
            LongBuffer handle = stack.mallocLong(1);
            var source = VkShaderModuleCreateInfo.calloc(stack).sType$Default().pCode(code.put(0, spirv));
            Results.check(vkCreateShaderModule(device, source, null, handle), "vkCreateShaderModule");
            module = handle.get(0);
            VkComputePipelineCreateInfo.Buffer info = VkComputePipelineCreateInfo.calloc(1, stack);
            var stage = info.get(0)
                    .sType$Default()
                    .layout(layout)
                    .stage()
                    .sType$Default()
                    .stage(VK_SHADER_STAGE_COMPUTE_BIT)
                    .flags(subgroups.areFull() ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT : 0)
                    .module(module)
                    .pName(stack.UTF8("main"));
            if (subgroups.width() > 0) {
                stage.pNext(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo.calloc(stack)
                        .sType$Default()
                        .requiredSubgroupSize(subgroups.width()));
            }
            Results.check(
                    vkCreateComputePipelines(device, VK_NULL_HANDLE, info, null, handle), "vkCreateComputePipelines");
            return new VulkanPipeline(device, handle.get(0), arguments);
        } finally {
            vkDestroyShaderModule(device, module, null);
            MemoryUtil.memFree(code);
        }
    }

    @Override
    public void close() {
        vkDestroyPipeline(device, handle, null);
    }
}
