/** Tiles of matrices that come from the user's functions, on every kind of device. */
package dev.sugarcube.routines.tiles.computed;
