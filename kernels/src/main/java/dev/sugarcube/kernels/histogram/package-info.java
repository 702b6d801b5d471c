/** Histograms, counted in shared memory where the bins fit. */
@NullMarked
package dev.sugarcube.kernels.histogram;

import org.jspecify.annotations.NullMarked;
