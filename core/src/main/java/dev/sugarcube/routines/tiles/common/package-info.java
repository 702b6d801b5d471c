/** What all tile code shares: layouts, the base copier and accumulator, and the operations that the compiler knows by name. */
@NullMarked
package dev.sugarcube.routines.tiles.common;

import org.jspecify.annotations.NullMarked;
