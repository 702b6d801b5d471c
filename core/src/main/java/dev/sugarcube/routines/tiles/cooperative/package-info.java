/** Copies, accumulators and products for Vulkan's cooperative matrices. */
@NullMarked
package dev.sugarcube.routines.tiles.cooperative;

import org.jspecify.annotations.NullMarked;
