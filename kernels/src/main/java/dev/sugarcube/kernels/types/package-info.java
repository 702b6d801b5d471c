/** The types of elements, so that each kernel is written once for all of them. */
@NullMarked
package dev.sugarcube.kernels.types;

import org.jspecify.annotations.NullMarked;
