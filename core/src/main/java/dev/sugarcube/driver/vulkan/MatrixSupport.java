package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.KHRCooperativeMatrix.VK_COMPONENT_TYPE_FLOAT16_KHR;
import static org.lwjgl.vulkan.KHRCooperativeMatrix.VK_COMPONENT_TYPE_FLOAT32_KHR;
import static org.lwjgl.vulkan.KHRCooperativeMatrix.VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME;
import static org.lwjgl.vulkan.KHRCooperativeMatrix.VK_SCOPE_SUBGROUP_KHR;
import static org.lwjgl.vulkan.KHRCooperativeMatrix.vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR;
import static org.lwjgl.vulkan.VK10.VK_SHADER_STAGE_COMPUTE_BIT;
import static org.lwjgl.vulkan.VK11.vkGetPhysicalDeviceFeatures2;
import static org.lwjgl.vulkan.VK11.vkGetPhysicalDeviceProperties2;

import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import java.nio.IntBuffer;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkCooperativeMatrixPropertiesKHR;
import org.lwjgl.vulkan.VkDeviceCreateInfo;
import org.lwjgl.vulkan.VkPhysicalDevice;
import org.lwjgl.vulkan.VkPhysicalDeviceCooperativeMatrixFeaturesKHR;
import org.lwjgl.vulkan.VkPhysicalDeviceCooperativeMatrixPropertiesKHR;
import org.lwjgl.vulkan.VkPhysicalDeviceFeatures2;
import org.lwjgl.vulkan.VkPhysicalDeviceProperties2;
import org.lwjgl.vulkan.VkPhysicalDeviceVulkan12Features;

/** Finds and enables a physical device's cooperative matrices of halves, with float sums. */
final class MatrixSupport {
    /** The sizes that divide every tile, and whose lines are whole chunks. */
    private static final Set<Integer> SIDES = Set.of(8, 16);

    /** The least accumulator has this many elements for each item. */
    private static final int LEAST_SUMS_PER_ITEM = 8;

    private MatrixSupport() {}

    /** There are none unless the kernel's subgroups are the device's. */
    static MatrixUnits of(
            VkPhysicalDevice physical, Collection<String> extensions, SubgroupWidths widths, MemoryStack stack) {
        if (!extensions.contains(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME) || !widths.areExact()) {
            return MatrixUnits.NONE;
        }
        var matrices =
                VkPhysicalDeviceCooperativeMatrixFeaturesKHR.calloc(stack).sType$Default();
        var version12 = VkPhysicalDeviceVulkan12Features.calloc(stack).sType$Default();
        vkGetPhysicalDeviceFeatures2(
                physical,
                VkPhysicalDeviceFeatures2.calloc(stack)
                        .sType$Default()
                        .pNext(matrices)
                        .pNext(version12));
        var stages =
                VkPhysicalDeviceCooperativeMatrixPropertiesKHR.calloc(stack).sType$Default();
        vkGetPhysicalDeviceProperties2(
                physical,
                VkPhysicalDeviceProperties2.calloc(stack).sType$Default().pNext(stages));
        boolean isUsable = matrices.cooperativeMatrix()
                && version12.shaderFloat16()
                && version12.vulkanMemoryModel()
                && version12.vulkanMemoryModelDeviceScope()
                && (stages.cooperativeMatrixSupportedStages() & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
        return isUsable ? largest(physical, widths.subgroupSize(), stack) : MatrixUnits.NONE;
    }

    private static MatrixUnits largest(VkPhysicalDevice physical, int subgroupSize, MemoryStack stack) {
        IntBuffer count = stack.mallocInt(1);
        Results.check(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(physical, count, null), "Listing matrices");
        try (var offers = VkCooperativeMatrixPropertiesKHR.calloc(Math.max(1, count.get(0)))) {
            offers.forEach(VkCooperativeMatrixPropertiesKHR::sType$Default);
            Results.check(
                    vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(physical, count, offers), "Listing matrices");
            return offers.stream()
                    .limit(count.get(0))
                    .filter(offer -> offer.scope() == VK_SCOPE_SUBGROUP_KHR
                            && offer.AType() == VK_COMPONENT_TYPE_FLOAT16_KHR
                            && offer.BType() == VK_COMPONENT_TYPE_FLOAT16_KHR
                            && offer.CType() == VK_COMPONENT_TYPE_FLOAT32_KHR
                            && offer.ResultType() == VK_COMPONENT_TYPE_FLOAT32_KHR
                            && !offer.saturatingAccumulation())
                    .map(offer -> new MatrixUnits(
                            MatrixUnits.Kind.COOPERATIVE,
                            offer.MSize(),
                            offer.NSize(),
                            offer.KSize(),
                            Set.of(MatrixFormat.HALF)))
                    .filter(units -> SIDES.containsAll(List.of(units.rows(), units.columns(), units.depth()))
                            && units.rows() * units.columns() <= LEAST_SUMS_PER_ITEM * subgroupSize)
                    .max(Comparator.comparingInt(units -> units.rows() * units.columns() * units.depth()))
                    .orElse(MatrixUnits.NONE);
        }
    }

    /** Asks a new device for the features, and adds their extensions to the list. */
    static void enable(
            VkDeviceCreateInfo info,
            VkPhysicalDeviceVulkan12Features version12,
            List<String> extensions,
            MemoryStack stack) {
        extensions.add(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
        version12.shaderFloat16(true).vulkanMemoryModel(true).vulkanMemoryModelDeviceScope(true);
        info.pNext(VkPhysicalDeviceCooperativeMatrixFeaturesKHR.calloc(stack)
                .sType$Default()
                .cooperativeMatrix(true));
    }
}
