/** Reads the header of a GGUF file, which is llama.cpp's format for models. */
package dev.sugarcube.kernels.gguf;
