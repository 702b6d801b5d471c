/** Matrix products, and the tilings that attention shares with them. */
@NullMarked
package dev.sugarcube.kernels.product;

import org.jspecify.annotations.NullMarked;
