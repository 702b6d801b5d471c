/**
 * Tiles, their copies and their products, as Java that the front end inlines into a kernel. What is particular to a
 * device goes through {@link dev.sugarcube.routines.tiles.TileHardware}.
 */
package dev.sugarcube.routines.tiles;
