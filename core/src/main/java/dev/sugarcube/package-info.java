/** The public API. Nothing else is exported. */
@NullMarked
package dev.sugarcube;

import org.jspecify.annotations.NullMarked;
