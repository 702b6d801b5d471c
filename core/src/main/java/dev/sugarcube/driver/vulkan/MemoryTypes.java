package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.VK12.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
import static org.lwjgl.vulkan.VK12.VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
import static org.lwjgl.vulkan.VK12.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
import static org.lwjgl.vulkan.VK12.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
import static org.lwjgl.vulkan.VK12.vkGetPhysicalDeviceMemoryProperties2;

import dev.sugarcube.driver.AdapterKind;
import dev.sugarcube.driver.Storage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.vulkan.VkPhysicalDevice;
import org.lwjgl.vulkan.VkPhysicalDeviceMemoryBudgetPropertiesEXT;
import org.lwjgl.vulkan.VkPhysicalDeviceMemoryProperties;
import org.lwjgl.vulkan.VkPhysicalDeviceMemoryProperties2;

/** Chooses among a device's memory types, which are in Vulkan's order. */
record MemoryTypes(AdapterKind device, List<Type> types) {
    private static final int MAPPABLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

    /** A type with any other property, such as protected or AMD's uncached memory, needs a feature that is off. */
    private static final int PLAIN =
            VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | MAPPABLE | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

    private static final int ANY = -1;

    record Type(int index, int flags, int heap, long heapBytes) {
        boolean has(int wanted) {
            return (flags & wanted) == wanted;
        }
    }

    /**
     * @param hasFixedBudgets whether a heap's budget is all that the GPU can ever use of it. A Mac's heap is all its
     *     memory, and work fails that needs more than the budget.
     */
    static MemoryTypes of(VkPhysicalDevice physical, AdapterKind device, boolean hasFixedBudgets) {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            var budgets =
                    VkPhysicalDeviceMemoryBudgetPropertiesEXT.calloc(stack).sType$Default();
            var properties = VkPhysicalDeviceMemoryProperties2.calloc(stack).sType$Default();
            vkGetPhysicalDeviceMemoryProperties2(physical, hasFixedBudgets ? properties.pNext(budgets) : properties);
            VkPhysicalDeviceMemoryProperties memory = properties.memoryProperties();
            List<Type> types = new ArrayList<>();
            for (int i = 0; i < memory.memoryTypeCount(); i++) {
                int heap = memory.memoryTypes(i).heapIndex();
                long size = memory.memoryHeaps(heap).size();
                long budget = budgets.heapBudget(heap);
                types.add(new Type(
                        i, memory.memoryTypes(i).propertyFlags(), heap, budget > 0 ? Math.min(size, budget) : size));
            }
            return new MemoryTypes(device, List.copyOf(types));
        }
    }

    /** All the memory that arrays may take. */
    long deviceBytes() {
        return choose(Storage.Kind.DEVICE, ANY).stream()
                .mapToLong(Type::heapBytes)
                .sum();
    }

    /** The most that one allocation for arrays may take. */
    long largestHeapBytes() {
        return choose(Storage.Kind.DEVICE, ANY).stream()
                .mapToLong(Type::heapBytes)
                .max()
                .orElse(0);
    }

    /**
     * The best of the allowed types in each heap that suits the storage, the best first. Of an integrated GPU's heaps the
     * local one is often only what the firmware has set aside, and the others are the same chips. A discrete GPU's
     * arrays stay in its own memory, since kernels would crawl over the bus.
     */
    List<Type> choose(Storage.Kind kind, int allowed) {
        // Reading memory that the host does not cache is very slow.
        List<Integer> wishes = kind == Storage.Kind.DEVICE
                ? List.of(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0)
                : List.of(MAPPABLE | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, MAPPABLE);
        Map<Integer, Type> byHeap = new LinkedHashMap<>();
        for (int wish : wishes) {
            // The specification lists the plainer of a heap's types first, and the sort is stable.
            types.stream()
                    .filter(type -> (allowed >> type.index() & 1) != 0 && (type.flags() & ~PLAIN) == 0)
                    .filter(type -> type.has(wish))
                    .sorted(Comparator.comparingLong(Type::heapBytes).reversed())
                    .forEach(type -> byHeap.putIfAbsent(type.heap(), type));
        }
        boolean spills = kind != Storage.Kind.DEVICE || device == AdapterKind.INTEGRATED;
        return byHeap.values().stream().limit(spills ? byHeap.size() : 1).toList();
    }
}
