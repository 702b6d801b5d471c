package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.EXTMemoryBudget.VK_EXT_MEMORY_BUDGET_EXTENSION_NAME;
import static org.lwjgl.vulkan.KHRMaintenance4.VK_KHR_MAINTENANCE_4_EXTENSION_NAME;
import static org.lwjgl.vulkan.KHRShaderIntegerDotProduct.VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME;
import static org.lwjgl.vulkan.VK12.VK_API_VERSION_1_2;
import static org.lwjgl.vulkan.VK12.VK_DRIVER_ID_MOLTENVK;
import static org.lwjgl.vulkan.VK12.VK_PHYSICAL_DEVICE_TYPE_CPU;
import static org.lwjgl.vulkan.VK12.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
import static org.lwjgl.vulkan.VK12.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
import static org.lwjgl.vulkan.VK12.VK_QUEUE_COMPUTE_BIT;
import static org.lwjgl.vulkan.VK12.vkCreateDevice;
import static org.lwjgl.vulkan.VK12.vkDestroyDevice;
import static org.lwjgl.vulkan.VK12.vkEnumerateDeviceExtensionProperties;
import static org.lwjgl.vulkan.VK12.vkGetPhysicalDeviceFeatures2;
import static org.lwjgl.vulkan.VK12.vkGetPhysicalDeviceProperties;
import static org.lwjgl.vulkan.VK12.vkGetPhysicalDeviceProperties2;
import static org.lwjgl.vulkan.VK12.vkGetPhysicalDeviceQueueFamilyProperties;

import dev.sugarcube.compiler.emit.spirv.SpirvTarget;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.groups.GridMapping;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.AdapterKind;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Host;
import dev.sugarcube.driver.Lavapipe;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.driver.Vendor;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkDevice;
import org.lwjgl.vulkan.VkDeviceCreateInfo;
import org.lwjgl.vulkan.VkDeviceQueueCreateInfo;
import org.lwjgl.vulkan.VkExtensionProperties;
import org.lwjgl.vulkan.VkPhysicalDevice;
import org.lwjgl.vulkan.VkPhysicalDeviceFeatures;
import org.lwjgl.vulkan.VkPhysicalDeviceFeatures2;
import org.lwjgl.vulkan.VkPhysicalDeviceLimits;
import org.lwjgl.vulkan.VkPhysicalDeviceMaintenance4Properties;
import org.lwjgl.vulkan.VkPhysicalDeviceProperties;
import org.lwjgl.vulkan.VkPhysicalDeviceProperties2;
import org.lwjgl.vulkan.VkPhysicalDeviceShaderIntegerDotProductFeatures;
import org.lwjgl.vulkan.VkPhysicalDeviceVulkan11Features;
import org.lwjgl.vulkan.VkPhysicalDeviceVulkan11Properties;
import org.lwjgl.vulkan.VkPhysicalDeviceVulkan12Features;
import org.lwjgl.vulkan.VkPhysicalDeviceVulkan12Properties;
import org.lwjgl.vulkan.VkQueueFamilyProperties;

/** A physical device: what it offers, and how to make a logical device with all that the SPIR-V target may use. */
final class VulkanAdapter implements Adapter {
    private static final String PORTABILITY_SUBSET = "VK_KHR_portability_subset";
    private static final int MAX_PUSH_CONSTANT_BYTES = 256;

    private final VulkanInstance instance;
    private final VkPhysicalDevice physical;
    private final String name;
    private final AdapterKind kind;
    private final String identity;
    private final Set<Feature> features = EnumSet.of(Feature.SUBGROUP_BARRIERS);
    private final List<SpirvTarget.FloatMode> floatModes = new ArrayList<>();
    private final int pushConstantBytes;
    private final int queueFamily;
    private final Vendor vendor;
    private final MemoryTypes memoryTypes;
    private final long maxAllocations;
    private final Limits limits;
    private GroupSupport groups = GroupSupport.NONE;
    private MatrixUnits matrixUnits = MatrixUnits.NONE;
    private boolean offersHalves;
    private boolean hasInt8;
    private boolean hasInt16;
    private boolean hasMemoryModel;
    private boolean isMetal;
    private @Nullable String shortfall;

    VulkanAdapter(VulkanInstance instance, VkPhysicalDevice physical) {
        this.instance = instance;
        this.physical = physical;
        try (MemoryStack stack = MemoryStack.stackPush()) {
            VkPhysicalDeviceProperties basics = VkPhysicalDeviceProperties.calloc(stack);
            vkGetPhysicalDeviceProperties(physical, basics);
            name = basics.deviceNameString();
            kind = kindOf(basics.deviceType());
            vendor = Vendor.of(basics.vendorID(), name);
            String driver = "version " + Integer.toHexString(basics.driverVersion());
            pushConstantBytes = Math.min(basics.limits().maxPushConstantsSize(), MAX_PUSH_CONSTANT_BYTES);
            queueFamily = computeQueueFamily(stack);
            var version11 = VkPhysicalDeviceVulkan11Properties.calloc(stack).sType$Default();
            var buffers = VkPhysicalDeviceMaintenance4Properties.calloc(stack).sType$Default();
            Collection<String> extensions = extensions();
            if (basics.apiVersion() < VK_API_VERSION_1_2 || queueFamily < 0) {
                shortfall = "Vulkan 1.2 with a compute queue";
            } else {
                var version12 = VkPhysicalDeviceVulkan12Properties.calloc(stack).sType$Default();
                var all = VkPhysicalDeviceProperties2.calloc(stack)
                        .sType$Default()
                        .pNext(version11)
                        .pNext(version12);
                vkGetPhysicalDeviceProperties2(
                        physical, extensions.contains(VK_KHR_MAINTENANCE_4_EXTENSION_NAME) ? all.pNext(buffers) : all);
                readFeatures(extensions, stack);
                readFloatModes(version12);
                isMetal = version12.driverID() == VK_DRIVER_ID_MOLTENVK;
                driver = version12.driverNameString() + " " + version12.driverInfoString() + ", " + driver;
            }
            identity = "vulkan, " + driver + ", device " + Integer.toHexString(basics.vendorID()) + ":"
                    + Integer.toHexString(basics.deviceID()) + " " + name;
            VkPhysicalDeviceLimits offered = basics.limits();
            memoryTypes =
                    MemoryTypes.of(physical, kind, isMetal && extensions.contains(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME));
            maxAllocations = Integer.toUnsignedLong(offered.maxMemoryAllocationCount());
            limits = new Limits(
                    memoryTypes.deviceBytes(),
                    // A size that is not told is zero, and one with no limit is negative.
                    LongStream.of(version11.maxMemoryAllocationSize(), buffers.maxBufferSize())
                            .filter(bytes -> bytes > 0)
                            .reduce(memoryTypes.largestHeapBytes(), Math::min),
                    IntStream.range(0, 3)
                            .map(axis -> unsigned(offered.maxComputeWorkGroupCount(axis)))
                            .min()
                            .orElseThrow(),
                    Math.min(
                            Math.min(offered.maxComputeWorkGroupInvocations(), offered.maxComputeWorkGroupSize(0)),
                            groups.widths().maxGroupSize()),
                    groups.widths().subgroupSize(),
                    unsigned(offered.maxComputeSharedMemorySize()),
                    Integer.MAX_VALUE,
                    false,
                    false,
                    true);
        }
        if (shortfall == null && limits.maxGroupSize() < GridMapping.GROUP_SIZE) {
            shortfall = "groups of " + GridMapping.GROUP_SIZE + " items";
        }
    }

    private static int unsigned(int value) {
        return value < 0 ? Integer.MAX_VALUE : value;
    }

    private static AdapterKind kindOf(int type) {
        return switch (type) {
            case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU -> AdapterKind.DISCRETE;
            case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU -> AdapterKind.INTEGRATED;
            case VK_PHYSICAL_DEVICE_TYPE_CPU -> AdapterKind.SOFTWARE;
            default -> AdapterKind.VIRTUAL;
        };
    }

    private int computeQueueFamily(MemoryStack stack) {
        IntBuffer count = stack.mallocInt(1);
        vkGetPhysicalDeviceQueueFamilyProperties(physical, count, null);
        VkQueueFamilyProperties.Buffer families = VkQueueFamilyProperties.calloc(count.get(0), stack);
        vkGetPhysicalDeviceQueueFamilyProperties(physical, count, families);
        for (int i = 0; i < count.get(0); i++) {
            if ((families.get(i).queueFlags() & VK_QUEUE_COMPUTE_BIT) != 0) {
                return i;
            }
        }
        return -1;
    }

    private void readFeatures(Collection<String> extensions, MemoryStack stack) {
        var version11 = VkPhysicalDeviceVulkan11Features.calloc(stack).sType$Default();
        var version12 = VkPhysicalDeviceVulkan12Features.calloc(stack).sType$Default();
        var all = VkPhysicalDeviceFeatures2.calloc(stack)
                .sType$Default()
                .pNext(version11)
                .pNext(version12);
        var dots = VkPhysicalDeviceShaderIntegerDotProductFeatures.calloc(stack).sType$Default();
        vkGetPhysicalDeviceFeatures2(
                physical,
                extensions.contains(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME) ? all.pNext(dots) : all);
        if (dots.shaderIntegerDotProduct()) {
            features.add(Feature.NATIVE_BYTE_DOTS);
        }
        if (!version12.bufferDeviceAddress() || !version12.timelineSemaphore()) {
            shortfall = "bufferDeviceAddress or timelineSemaphore";
        }
        offersHalves = version12.shaderFloat16();
        hasMemoryModel = version12.vulkanMemoryModel() && version12.vulkanMemoryModelDeviceScope();
        boolean hasLongs = all.features().shaderInt64();
        if (hasLongs) {
            features.add(Feature.LONG);
        }
        if (hasLongs && all.features().shaderFloat64()) {
            features.add(Feature.DOUBLE);
        }
        // Without longs an address becomes a pointer by a bit cast, which needs the element's type in full.
        hasInt8 = version12.shaderInt8();
        hasInt16 = all.features().shaderInt16();
        if (version12.storageBuffer8BitAccess() && (hasLongs || hasInt8)) {
            features.add(Feature.BYTE_ARRAYS);
        }
        if (version11.storageBuffer16BitAccess() && (hasLongs || hasInt16)) {
            features.add(Feature.SHORT_ARRAYS);
        }
        if (hasLongs && version12.shaderBufferInt64Atomics() && version12.shaderSharedInt64Atomics()) {
            features.add(Feature.LONG_ATOMICS);
        }
        groups = GroupSupport.of(physical, vendor, extensions, stack);
        matrixUnits = MatrixSupport.of(physical, extensions, groups.widths(), stack);
        if (groups.addsFloats()) {
            features.add(Feature.NATIVE_FLOAT_ATOMICS);
        }
        if (groups.addsDoubles() && features.containsAll(List.of(Feature.DOUBLE, Feature.LONG_ATOMICS))) {
            features.add(Feature.NATIVE_DOUBLE_ATOMICS);
        }
    }

    private void readFloatModes(VkPhysicalDeviceVulkan12Properties offered) {
        offer(
                SpirvTarget.FloatMode.Kind.KEEP_SPECIAL_VALUES,
                offered.shaderSignedZeroInfNanPreserveFloat32(),
                offered.shaderSignedZeroInfNanPreserveFloat64());
        offer(
                SpirvTarget.FloatMode.Kind.KEEP_SUBNORMALS,
                offered.shaderDenormPreserveFloat32(),
                offered.shaderDenormPreserveFloat64());
        offer(
                SpirvTarget.FloatMode.Kind.ROUND_TO_EVEN,
                offered.shaderRoundingModeRTEFloat32(),
                offered.shaderRoundingModeRTEFloat64());
    }

    private void offer(SpirvTarget.FloatMode.Kind mode, boolean forFloats, boolean forDoubles) {
        if (forFloats) {
            floatModes.add(new SpirvTarget.FloatMode(mode, Type.F32));
        }
        if (forDoubles && features.contains(Feature.DOUBLE)) {
            floatModes.add(new SpirvTarget.FloatMode(mode, Type.F64));
        }
    }

    /** What the device lacks that every kernel needs, or null. */
    @Nullable
    String shortfall() {
        return shortfall;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public AdapterKind kind() {
        return kind;
    }

    @Override
    public String identity() {
        return identity;
    }

    @Override
    public Set<Feature> features() {
        return features;
    }

    @Override
    public MatrixUnits matrixUnits() {
        return matrixUnits;
    }

    @Override
    public Limits limits() {
        return limits;
    }

    @Override
    public boolean hasWatchdog() {
        return Host.CURRENT.hasWatchdogOn(kind, vendor, name);
    }

    @Override
    public boolean promisesSubgroups() {
        return false;
    }

    Heaps emptyHeaps() {
        return new Heaps(memoryTypes, maxAllocations);
    }

    SubgroupWidths subgroupWidths() {
        return groups.widths();
    }

    @Override
    public Backend open() {
        Lavapipe.requireHalves(name, offersHalves);
        Quirks quirks = vendor.quirks(name).plus(isMetal ? Quirks.MOLTEN_VK : Quirks.NONE);
        VkDevice device = createDevice();
        try {
            return new VulkanBackend(
                    instance,
                    device,
                    queueFamily,
                    this,
                    new SpirvTarget(
                            features,
                            floatModes,
                            pushConstantBytes,
                            new SpirvTarget.Subgroups(
                                    groups.subgroupsReconverge(),
                                    Lavapipe.isNamed(name),
                                    Math.min(groups.widths().least(), Shape.MAX_SUBGROUP_SIZE),
                                    limits().sharedBytes(),
                                    limits().maxGroupSize()),
                            hasMemoryModel,
                            quirks));
        } catch (RuntimeException e) {
            vkDestroyDevice(device, null);
            throw e;
        }
    }

    private VkDevice createDevice() {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            VkDeviceQueueCreateInfo.Buffer queues = VkDeviceQueueCreateInfo.calloc(1, stack);
            queues.get(0).sType$Default().queueFamilyIndex(queueFamily).pQueuePriorities(stack.floats(1));
            var version12 = VkPhysicalDeviceVulkan12Features.calloc(stack).sType$Default();
            VkDeviceCreateInfo info = VkDeviceCreateInfo.calloc(stack)
                    .sType$Default()
                    .pQueueCreateInfos(queues)
                    .pEnabledFeatures(VkPhysicalDeviceFeatures.calloc(stack)
                            .shaderInt16(hasInt16)
                            .shaderInt64(features.contains(Feature.LONG))
                            .shaderFloat64(features.contains(Feature.DOUBLE)))
                    .pNext(VkPhysicalDeviceVulkan11Features.calloc(stack)
                            .sType$Default()
                            .storageBuffer16BitAccess(features.contains(Feature.SHORT_ARRAYS)))
                    .pNext(version12
                            .bufferDeviceAddress(true)
                            .timelineSemaphore(true)
                            .shaderInt8(hasInt8)
                            .vulkanMemoryModel(hasMemoryModel)
                            .vulkanMemoryModelDeviceScope(hasMemoryModel)
                            .shaderBufferInt64Atomics(features.contains(Feature.LONG_ATOMICS))
                            .shaderSharedInt64Atomics(features.contains(Feature.LONG_ATOMICS))
                            .storageBuffer8BitAccess(features.contains(Feature.BYTE_ARRAYS)));
            // A layered driver such as MoltenVK must be told that we know it to be one.
            List<String> wanted = new ArrayList<>(
                    extensions().contains(PORTABILITY_SUBSET) ? List.of(PORTABILITY_SUBSET) : List.of());
            groups.enable(info, wanted, stack);
            if (features.contains(Feature.NATIVE_BYTE_DOTS)) {
                wanted.add(VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME);
                info.pNext(VkPhysicalDeviceShaderIntegerDotProductFeatures.calloc(stack)
                        .sType$Default()
                        .shaderIntegerDotProduct(true));
            }
            if (!matrixUnits.equals(MatrixUnits.NONE)) {
                MatrixSupport.enable(matrixUnits.fragments(), info, version12, wanted, stack);
            }
            info.ppEnabledExtensionNames(
                    stack.pointers(wanted.stream().map(stack::UTF8).toArray(ByteBuffer[]::new)));
            PointerBuffer handle = stack.mallocPointer(1);
            Results.check(vkCreateDevice(physical, info, null, handle), "vkCreateDevice");
            return new VkDevice(handle.get(0), physical, info, VK_API_VERSION_1_2);
        }
    }

    private Collection<String> extensions() {
        int[] count = new int[1];
        Results.check(vkEnumerateDeviceExtensionProperties(physical, (String) null, count, null), "Listing extensions");
        try (VkExtensionProperties.Buffer found = VkExtensionProperties.calloc(count[0])) {
            Results.check(
                    vkEnumerateDeviceExtensionProperties(physical, (String) null, count, found), "Listing extensions");
            return VulkanInstance.names(found, count[0]);
        }
    }
}
