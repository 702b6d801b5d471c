/** Fast Fourier transforms. Their arithmetic may take subnormals for zeros, and so needs no guards. */
@NullMarked
package dev.sugarcube.kernels.fft;

import org.jspecify.annotations.NullMarked;
