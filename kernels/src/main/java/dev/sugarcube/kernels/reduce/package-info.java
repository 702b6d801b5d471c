/** Reductions along an axis. */
@NullMarked
package dev.sugarcube.kernels.reduce;

import org.jspecify.annotations.NullMarked;
