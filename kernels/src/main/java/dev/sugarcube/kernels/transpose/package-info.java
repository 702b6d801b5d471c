/** Transposed copies. */
@NullMarked
package dev.sugarcube.kernels.transpose;

import org.jspecify.annotations.NullMarked;
