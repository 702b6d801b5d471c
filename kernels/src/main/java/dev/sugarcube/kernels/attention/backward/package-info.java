/** The backward pass of attention: its gradients on matrix units, on tiles in shared memory and on a CPU, and their fallback. */
@NullMarked
package dev.sugarcube.kernels.attention.backward;

import org.jspecify.annotations.NullMarked;
