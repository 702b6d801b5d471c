/** Copies by {@code cp.async} and products by {@code mma.sync}, for NVIDIA GPUs from sm_80 on. */
@NullMarked
package dev.sugarcube.routines.tiles.mma;

import org.jspecify.annotations.NullMarked;
