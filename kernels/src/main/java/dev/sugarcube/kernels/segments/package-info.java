/** Reductions and scans of segments, and the grouping of equal keys into segments. */
@NullMarked
package dev.sugarcube.kernels.segments;

import org.jspecify.annotations.NullMarked;
