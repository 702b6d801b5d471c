/** Kernels that map each line of a tensor by a function of the whole line: softmax and normalization. */
@NullMarked
package dev.sugarcube.kernels.rows;

import org.jspecify.annotations.NullMarked;
