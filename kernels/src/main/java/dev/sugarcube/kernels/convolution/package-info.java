/** Convolution, pooling and resizing: the kernels on batches of images with channels and one to three spatial axes. */
@NullMarked
package dev.sugarcube.kernels.convolution;

import org.jspecify.annotations.NullMarked;
