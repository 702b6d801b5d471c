package dev.sugarcube.driver.vulkan;

import static java.util.stream.Collectors.joining;
import static org.lwjgl.vulkan.EXTDebugUtils.VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
import static org.lwjgl.vulkan.EXTDebugUtils.VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT;
import static org.lwjgl.vulkan.EXTDebugUtils.VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT;
import static org.lwjgl.vulkan.EXTDebugUtils.VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
import static org.lwjgl.vulkan.EXTDebugUtils.vkCreateDebugUtilsMessengerEXT;
import static org.lwjgl.vulkan.EXTDebugUtils.vkDestroyDebugUtilsMessengerEXT;
import static org.lwjgl.vulkan.EXTDebugUtils.vkSetDebugUtilsObjectNameEXT;
import static org.lwjgl.vulkan.VK12.VK_API_VERSION_1_2;
import static org.lwjgl.vulkan.VK12.VK_ERROR_INCOMPATIBLE_DRIVER;
import static org.lwjgl.vulkan.VK12.VK_FALSE;
import static org.lwjgl.vulkan.VK12.VK_NULL_HANDLE;
import static org.lwjgl.vulkan.VK12.VK_SUCCESS;
import static org.lwjgl.vulkan.VK12.vkCreateInstance;
import static org.lwjgl.vulkan.VK12.vkDestroyInstance;
import static org.lwjgl.vulkan.VK12.vkEnumerateInstanceExtensionProperties;
import static org.lwjgl.vulkan.VK12.vkEnumerateInstanceLayerProperties;
import static org.lwjgl.vulkan.VK12.vkEnumeratePhysicalDevices;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Adapter;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkApplicationInfo;
import org.lwjgl.vulkan.VkDebugUtilsMessengerCallbackDataEXT;
import org.lwjgl.vulkan.VkDebugUtilsMessengerCreateInfoEXT;
import org.lwjgl.vulkan.VkDebugUtilsObjectNameInfoEXT;
import org.lwjgl.vulkan.VkDevice;
import org.lwjgl.vulkan.VkExtensionProperties;
import org.lwjgl.vulkan.VkInstance;
import org.lwjgl.vulkan.VkInstanceCreateInfo;
import org.lwjgl.vulkan.VkLayerProperties;
import org.lwjgl.vulkan.VkPhysicalDevice;

/** A Vulkan instance, with the validation layer if it is strict. */
final class VulkanInstance {
    private static final String VALIDATION_LAYER = "VK_LAYER_KHRONOS_validation";
    private static final String DEBUG_UTILS = "VK_EXT_debug_utils";
    private static final String PORTABILITY = "VK_KHR_portability_enumeration";
    private static final int ENUMERATE_PORTABILITY = 1;
    private static final int MAX_MESSAGES = 64;

    private final VkInstance instance;
    private final boolean hasLabels;
    private final BlockingQueue<String> messages = new ArrayBlockingQueue<>(MAX_MESSAGES);
    private long messenger;
    private @Nullable List<Adapter> adapters;

    VulkanInstance(boolean strict) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            if (strict) {
                requireValidationLayer(stack);
            }
            Set<String> available = extensions();
            hasLabels = strict || available.contains(DEBUG_UTILS);
            boolean portable = available.contains(PORTABILITY);
            PointerBuffer extensions = stack.mallocPointer(2);
            if (hasLabels) {
                extensions.put(stack.UTF8(DEBUG_UTILS));
            }
            if (portable) {
                extensions.put(stack.UTF8(PORTABILITY));
            }
            VkInstanceCreateInfo info = VkInstanceCreateInfo.calloc(stack)
                    .sType$Default()
                    .flags(portable ? ENUMERATE_PORTABILITY : 0)
                    .pApplicationInfo(VkApplicationInfo.calloc(stack)
                            .sType$Default()
                            .pEngineName(stack.UTF8("Sugarcube"))
                            .apiVersion(VK_API_VERSION_1_2))
                    .ppEnabledExtensionNames(extensions.flip())
                    .ppEnabledLayerNames(strict ? stack.pointers(stack.UTF8(VALIDATION_LAYER)) : null);
            PointerBuffer handle = stack.mallocPointer(1);
            requireCreated(vkCreateInstance(info, null, handle));
            instance = new VkInstance(handle.get(0), info);
            if (strict) {
                listen(stack);
            }
        }
    }

    /** Comes first because it loads no driver: one that is loaded and never gets an instance is never unloaded. */
    private static void requireValidationLayer(MemoryStack stack) {
        IntBuffer count = stack.mallocInt(1);
        Results.check(vkEnumerateInstanceLayerProperties(count, null), "Listing Vulkan's layers");
        VkLayerProperties.Buffer layers = VkLayerProperties.calloc(count.get(0), stack);
        Results.check(vkEnumerateInstanceLayerProperties(count, layers), "Listing Vulkan's layers");
        if (layers.stream().noneMatch(layer -> layer.layerNameString().equals(VALIDATION_LAYER))) {
            throw new SugarcubeException("Strict mode needs the Vulkan validation layer, which is not installed.\n"
                    + "Fix: install vulkan-validation-layers from conda-forge (vulkan-validationlayers on Debian), or"
                    + " turn the strict setting off.");
        }
    }

    private static void requireCreated(int result) {
        if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
            throw noDevice("The Vulkan loader found no driver");
        }
        Results.check(result, "vkCreateInstance");
    }

    private static SugarcubeException noDevice(String reason) {
        return new SugarcubeException(reason + ".\nFix: install or update the GPU's driver.");
    }

    private static Set<String> extensions() {
        int[] count = new int[1];
        Results.check(
                vkEnumerateInstanceExtensionProperties((String) null, count, null), "Listing Vulkan's extensions");
        try (VkExtensionProperties.Buffer found = VkExtensionProperties.calloc(count[0])) {
            Results.check(
                    vkEnumerateInstanceExtensionProperties((String) null, count, found), "Listing Vulkan's extensions");
            return names(found, count[0]);
        }
    }

    static Set<String> names(VkExtensionProperties.Buffer extensions, int count) {
        Set<String> names = new HashSet<>();
        for (int i = 0; i < count; i++) {
            names.add(extensions.get(i).extensionNameString());
        }
        return names;
    }

    private void listen(MemoryStack stack) {
        VkDebugUtilsMessengerCreateInfoEXT info = VkDebugUtilsMessengerCreateInfoEXT.calloc(stack)
                .sType$Default()
                .messageSeverity(
                        VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT)
                .messageType(VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT
                        | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT)
                .pfnUserCallback((_, _, data, _) -> {
                    // Once the queue is full, the first messages have told enough.
                    boolean _ = messages.offer(String.valueOf(
                            VkDebugUtilsMessengerCallbackDataEXT.create(data).pMessageString()));
                    return VK_FALSE;
                });
        LongBuffer handle = stack.mallocLong(1);
        Results.check(vkCreateDebugUtilsMessengerEXT(instance, info, null, handle), "vkCreateDebugUtilsMessengerEXT");
        messenger = handle.get(0);
    }

    List<Adapter> adapters() {
        if (adapters != null) {
            return adapters;
        }
        List<VulkanAdapter> found = new ArrayList<>();
        try (MemoryStack stack = MemoryStack.stackPush()) {
            IntBuffer count = stack.callocInt(1);
            // The loader reports a failure when it has drivers but none of them has a device.
            if (vkEnumeratePhysicalDevices(instance, count, null) != VK_SUCCESS || count.get(0) == 0) {
                throw noDevice("Vulkan has no device");
            }
            PointerBuffer handles = stack.mallocPointer(count.get(0));
            Results.check(vkEnumeratePhysicalDevices(instance, count, handles), "vkEnumeratePhysicalDevices");
            for (int i = 0; i < count.get(0); i++) {
                found.add(new VulkanAdapter(this, new VkPhysicalDevice(handles.get(i), instance)));
            }
        }
        List<Adapter> usable = found.stream()
                .filter(adapter -> adapter.shortfall() == null)
                .sorted(Comparator.comparing(Adapter::kind))
                .<Adapter>map(adapter -> adapter)
                .toList();
        if (usable.isEmpty()) {
            throw noDevice(found.stream()
                    .map(adapter -> adapter.name() + " lacks " + adapter.shortfall())
                    .collect(joining("; ")));
        }
        adapters = usable;
        return usable;
    }

    /** Names an object for debuggers and validation messages. */
    void label(VkDevice device, int type, long handle, String name) {
        if (hasLabels) {
            try (MemoryStack stack = MemoryStack.stackPush()) {
                String text = name.substring(0, Math.min(name.length(), 256)).replace('\0', ' ');
                vkSetDebugUtilsObjectNameEXT(
                        device,
                        VkDebugUtilsObjectNameInfoEXT.calloc(stack)
                                .sType$Default()
                                .objectType(type)
                                .objectHandle(handle)
                                .pObjectName(stack.UTF8(text)));
            }
        }
    }

    List<String> takeMessages() {
        List<String> taken = new ArrayList<>();
        messages.drainTo(taken);
        return taken;
    }

    void destroy() {
        if (messenger != VK_NULL_HANDLE) {
            vkDestroyDebugUtilsMessengerEXT(instance, messenger, null);
        }
        vkDestroyInstance(instance, null);
    }
}
