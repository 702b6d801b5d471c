/** Matrix products of which an input is a function, or block-quantised weights. */
package dev.sugarcube.kernels.product.operand;
