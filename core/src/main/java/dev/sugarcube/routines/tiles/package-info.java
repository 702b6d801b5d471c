/** Tiles, their copies and their products, as Java that the front end inlines; {@code Tiles} picks those for a device. */
@NullMarked
package dev.sugarcube.routines.tiles;

import org.jspecify.annotations.NullMarked;
