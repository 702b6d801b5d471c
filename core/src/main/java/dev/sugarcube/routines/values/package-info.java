/** The code behind the API's vectors, tensors, shuffles and long ranges, in Java that the front end inlines into kernels. */
@NullMarked
package dev.sugarcube.routines.values;

import org.jspecify.annotations.NullMarked;
