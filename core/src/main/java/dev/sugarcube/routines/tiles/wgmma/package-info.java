/** Copies by Hopper's tensor copy engine, and products by {@code wgmma}. */
@NullMarked
package dev.sugarcube.routines.tiles.wgmma;

import org.jspecify.annotations.NullMarked;
