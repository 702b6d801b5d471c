/** The radix sort. */
@NullMarked
package dev.sugarcube.kernels.sort;

import org.jspecify.annotations.NullMarked;
