package dev.sugarcube.driver.vulkan;

import static org.lwjgl.vulkan.VK12.VK_ERROR_DEVICE_LOST;
import static org.lwjgl.vulkan.VK12.VK_ERROR_OUT_OF_DEVICE_MEMORY;
import static org.lwjgl.vulkan.VK12.VK_ERROR_OUT_OF_HOST_MEMORY;
import static org.lwjgl.vulkan.VK12.VK_ERROR_TOO_MANY_OBJECTS;
import static org.lwjgl.vulkan.VK12.VK_INCOMPLETE;
import static org.lwjgl.vulkan.VK12.VK_SUCCESS;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;

/** Turns Vulkan's result codes into exceptions. */
final class Results {
    private Results() {}

    static void check(int result, String call) {
        switch (result) {
            case VK_SUCCESS, VK_INCOMPLETE -> {}
            case VK_ERROR_OUT_OF_HOST_MEMORY -> throw new DeviceMemoryException(call + " ran out of host memory");
            case VK_ERROR_OUT_OF_DEVICE_MEMORY -> throw new DeviceMemoryException(call + " ran out of device memory");
            case VK_ERROR_TOO_MANY_OBJECTS -> throw new DeviceMemoryException(call + " has made too many objects");
            case VK_ERROR_DEVICE_LOST -> throw new DeviceLostException(call + " returned VK_ERROR_DEVICE_LOST");
            default ->
                throw new SugarcubeException(call + " failed with VkResult " + result
                        + ".\nFix: update the GPU's driver, or open another device.");
        }
    }
}
