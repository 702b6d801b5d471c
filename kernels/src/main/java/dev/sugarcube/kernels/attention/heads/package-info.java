/** What all kernels of attention share: its operands, which keys a query sees, and the arithmetic of scores. */
@NullMarked
package dev.sugarcube.kernels.attention.heads;

import org.jspecify.annotations.NullMarked;
