/** Vulkan, Metal and Direct3D 12 through wgpu-native. */
package dev.sugarcube.driver.wgpu;
