/** Attention on a CPU. */
@NullMarked
package dev.sugarcube.kernels.attention.cpu;

import org.jspecify.annotations.NullMarked;
