package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.KHRCooperativeMatrix.VK_COMPONENT_TYPE_FLOAT16_KHR;
import static org.lwjgl.vulkan.KHRCooperativeMatrix.VK_COMPONENT_TYPE_FLOAT32_KHR;
import static org.lwjgl.vulkan.KHRCooperativeMatrix.VK_COMPONENT_TYPE_SINT32_KHR;
import static org.lwjgl.vulkan.KHRCooperativeMatrix.VK_COMPONENT_TYPE_SINT8_KHR;
import static org.lwjgl.vulkan.KHRCooperativeMatrix.VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME;
import static org.lwjgl.vulkan.KHRCooperativeMatrix.VK_SCOPE_SUBGROUP_KHR;
import static org.lwjgl.vulkan.KHRCooperativeMatrix.vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR;
import static org.lwjgl.vulkan.KHRShaderBfloat16.VK_COMPONENT_TYPE_BFLOAT16_KHR;
import static org.lwjgl.vulkan.KHRShaderBfloat16.VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME;
import static org.lwjgl.vulkan.NVCooperativeMatrix2.VK_NV_COOPERATIVE_MATRIX_2_EXTENSION_NAME;
import static org.lwjgl.vulkan.VK10.VK_SHADER_STAGE_COMPUTE_BIT;
import static org.lwjgl.vulkan.VK11.vkGetPhysicalDeviceFeatures2;
import static org.lwjgl.vulkan.VK11.vkGetPhysicalDeviceProperties2;

import dev.sugarcube.compiler.ir.matrix.FragmentLayouts;
import dev.sugarcube.compiler.ir.matrix.Fragments;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import java.nio.IntBuffer;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkCooperativeMatrixPropertiesKHR;
import org.lwjgl.vulkan.VkDeviceCreateInfo;
import org.lwjgl.vulkan.VkPhysicalDevice;
import org.lwjgl.vulkan.VkPhysicalDeviceCooperativeMatrix2FeaturesNV;
import org.lwjgl.vulkan.VkPhysicalDeviceCooperativeMatrixFeaturesKHR;
import org.lwjgl.vulkan.VkPhysicalDeviceCooperativeMatrixPropertiesKHR;
import org.lwjgl.vulkan.VkPhysicalDeviceFeatures2;
import org.lwjgl.vulkan.VkPhysicalDeviceProperties2;
import org.lwjgl.vulkan.VkPhysicalDeviceShaderBfloat16FeaturesKHR;
import org.lwjgl.vulkan.VkPhysicalDeviceVulkan12Features;

/** Finds and enables a physical device's cooperative matrices. */
final class MatrixSupport {
    /** The sizes that divide every tile. */
    private static final Set<Integer> SIDES = Set.of(8, 16);

    /** The depths, in bytes, that divide every product's and are whole chunks. */
    private static final Set<Integer> DEPTHS = Set.of(16, 32);

    /** The least accumulator has this many elements for each item. */
    private static final int LEAST_SUMS_PER_ITEM = 8;

    /** NVIDIA's. AMD's GPUs have more, and a left factor takes twice the registers there. */
    private static final int SMALL_SHARED_BYTES = 48 << 10;

    /** A product that a device has. */
    record Offer(MatrixFormat factors, int rows, int columns, int depth) {
        boolean suits(int lanes) {
            return SIDES.containsAll(List.of(rows, columns))
                    && DEPTHS.contains(depth * factors.bytes())
                    && rows * columns >= lanes
                    && rows * columns <= LEAST_SUMS_PER_ITEM * lanes;
        }
    }

    private MatrixSupport() {}

    /** There are none unless it is known how wide the device's subgroups will be. */
    static MatrixUnits of(
            VkPhysicalDevice physical, Collection<String> extensions, SubgroupWidths widths, MemoryStack stack) {
        if (!extensions.contains(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME) || widths.exact() == 0) {
            return MatrixUnits.NONE;
        }
        var matrices =
                VkPhysicalDeviceCooperativeMatrixFeaturesKHR.calloc(stack).sType$Default();
        var version12 = VkPhysicalDeviceVulkan12Features.calloc(stack).sType$Default();
        var second = VkPhysicalDeviceCooperativeMatrix2FeaturesNV.calloc(stack).sType$Default();
        var bfloats = VkPhysicalDeviceShaderBfloat16FeaturesKHR.calloc(stack).sType$Default();
        var all = VkPhysicalDeviceFeatures2.calloc(stack)
                .sType$Default()
                .pNext(matrices)
                .pNext(version12);
        if (extensions.contains(VK_NV_COOPERATIVE_MATRIX_2_EXTENSION_NAME)) {
            all.pNext(second);
        }
        if (extensions.contains(VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME)) {
            all.pNext(bfloats);
        }
        vkGetPhysicalDeviceFeatures2(physical, all);
        var stages =
                VkPhysicalDeviceCooperativeMatrixPropertiesKHR.calloc(stack).sType$Default();
        var properties =
                VkPhysicalDeviceProperties2.calloc(stack).sType$Default().pNext(stages);
        vkGetPhysicalDeviceProperties2(physical, properties);
        boolean isUsable = matrices.cooperativeMatrix()
                && version12.shaderFloat16()
                && version12.vulkanMemoryModel()
                && version12.vulkanMemoryModelDeviceScope()
                && (stages.cooperativeMatrixSupportedStages() & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
        if (!isUsable) {
            return MatrixUnits.NONE;
        }
        Map<Integer, MatrixFormat> types = new HashMap<>(Map.of(VK_COMPONENT_TYPE_FLOAT16_KHR, MatrixFormat.HALF));
        if (bfloats.shaderBFloat16Type() && bfloats.shaderBFloat16CooperativeMatrix()) {
            types.put(VK_COMPONENT_TYPE_BFLOAT16_KHR, MatrixFormat.BFLOAT16);
        }
        if (version12.shaderInt8()) {
            types.put(VK_COMPONENT_TYPE_SINT8_KHR, MatrixFormat.BYTE);
        }
        return choose(
                offers(physical, types, stack),
                widths.exact(),
                second.cooperativeMatrixConversions(),
                properties.properties().limits().maxComputeSharedMemorySize());
    }

    private static List<Offer> offers(VkPhysicalDevice physical, Map<Integer, MatrixFormat> types, MemoryStack stack) {
        IntBuffer count = stack.mallocInt(1);
        Results.check(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(physical, count, null), "Listing matrices");
        try (var offers = VkCooperativeMatrixPropertiesKHR.calloc(Math.max(1, count.get(0)))) {
            offers.forEach(VkCooperativeMatrixPropertiesKHR::sType$Default);
            Results.check(
                    vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(physical, count, offers), "Listing matrices");
            return offers.stream()
                    .limit(count.get(0))
                    .filter(offer -> offer.scope() == VK_SCOPE_SUBGROUP_KHR
                            && offer.BType() == offer.AType()
                            && offer.CType() == sumsOf(offer.AType())
                            && offer.ResultType() == offer.CType()
                            && !offer.saturatingAccumulation())
                    .flatMap(offer -> Stream.ofNullable(types.get(offer.AType()))
                            .map(format -> new Offer(format, offer.MSize(), offer.NSize(), offer.KSize())))
                    .toList();
        }
    }

    private static int sumsOf(int factors) {
        return factors == VK_COMPONENT_TYPE_SINT8_KHR ? VK_COMPONENT_TYPE_SINT32_KHR : VK_COMPONENT_TYPE_FLOAT32_KHR;
    }

    /** Takes the largest sums that products of halves have, and for each format the deepest product with such sums. */
    static MatrixUnits choose(List<Offer> offers, int lanes, boolean converts, int sharedBytes) {
        List<Offer> suited = offers.stream().filter(offer -> offer.suits(lanes)).toList();
        return suited.stream()
                .filter(offer -> offer.factors() == MatrixFormat.HALF)
                .max(Comparator.comparingInt(offer -> offer.rows() * offer.columns()))
                .map(largest -> {
                    Map<MatrixFormat, Integer> depths = suited.stream()
                            .filter(offer -> offer.rows() == largest.rows() && offer.columns() == largest.columns())
                            .collect(Collectors.toMap(Offer::factors, Offer::depth, Math::max));
                    return MatrixUnits.of(new Fragments(
                            largest.rows(),
                            largest.columns(),
                            lanes,
                            depths,
                            converts,
                            sharedBytes <= SMALL_SHARED_BYTES,
                            new FragmentLayouts()));
                })
                .orElse(MatrixUnits.NONE);
    }

    /** Asks a new device for the features, and adds their extensions to the list. */
    static void enable(
            Fragments fragments,
            VkDeviceCreateInfo info,
            VkPhysicalDeviceVulkan12Features version12,
            List<String> extensions,
            MemoryStack stack) {
        extensions.add(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
        version12.shaderFloat16(true).vulkanMemoryModel(true).vulkanMemoryModelDeviceScope(true);
        info.pNext(VkPhysicalDeviceCooperativeMatrixFeaturesKHR.calloc(stack)
                .sType$Default()
                .cooperativeMatrix(true));
        if (fragments.converts()) {
            extensions.add(VK_NV_COOPERATIVE_MATRIX_2_EXTENSION_NAME);
            info.pNext(VkPhysicalDeviceCooperativeMatrix2FeaturesNV.calloc(stack)
                    .sType$Default()
                    .cooperativeMatrixConversions(true));
        }
        if (fragments.depths().containsKey(MatrixFormat.BFLOAT16)) {
            extensions.add(VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME);
            info.pNext(VkPhysicalDeviceShaderBfloat16FeaturesKHR.calloc(stack)
                    .sType$Default()
                    .shaderBFloat16Type(true)
                    .shaderBFloat16CooperativeMatrix(true));
        }
    }
}
