/** Sorts, and the selection of what a sort would put first. */
@NullMarked
package dev.sugarcube.kernels.sort;

import org.jspecify.annotations.NullMarked;
