/** Copies, accumulators and products that work on every device, without matrix units. */
@NullMarked
package dev.sugarcube.routines.tiles.plain;

import org.jspecify.annotations.NullMarked;
