/** Sparse matrices in compressed rows. */
@NullMarked
package dev.sugarcube.kernels.sparse;

import org.jspecify.annotations.NullMarked;
