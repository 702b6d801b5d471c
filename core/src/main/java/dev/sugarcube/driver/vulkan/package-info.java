/** The Vulkan driver. */
package dev.sugarcube.driver.vulkan;
