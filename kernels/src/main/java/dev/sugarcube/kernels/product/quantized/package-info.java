/** Reads block-quantised weights as they lie in GGUF files, and multiplies runs of them by runs of a vector. */
package dev.sugarcube.kernels.product.quantized;
