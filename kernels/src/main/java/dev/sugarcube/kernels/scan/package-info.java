/** Prefix scans in a single pass, on which filters and sorts rest too. */
@NullMarked
package dev.sugarcube.kernels.scan;

import org.jspecify.annotations.NullMarked;
