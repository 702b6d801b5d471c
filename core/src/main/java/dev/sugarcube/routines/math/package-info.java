/**
 * The arithmetic that GPUs lack or round wrongly, in Java that the front end inlines into kernels.
 *
 * <p>Most uses are inlined, so routines are small and their common path is nearly free of branches. They use no arrays,
 * and float routines use neither {@code double} nor {@code long}, which some GPUs do not have,
 * unless their name says so.
 *
 * <p>Their operations may flush subnormals, so no result may depend on one but through {@code Gradual} or its bits.
 *
 * <p>The polynomials of floats are minimax fits over the stated interval, weighted by their effect on the result. Their
 * coefficients were rounded to float one at a time from the lowest degree, with the rest fitted again after each.
 */
package dev.sugarcube.routines.math;
