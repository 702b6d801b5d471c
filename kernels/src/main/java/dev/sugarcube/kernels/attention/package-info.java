/** Attention on a GPU: flash attention with and without matrix units, a kernel for decoding, and a fallback for extreme numbers. */
@NullMarked
package dev.sugarcube.kernels.attention;

import org.jspecify.annotations.NullMarked;
