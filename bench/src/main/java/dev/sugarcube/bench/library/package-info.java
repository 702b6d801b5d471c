/** Benchmarks of the ready kernels, against PyTorch. */
@NullMarked
package dev.sugarcube.bench.library;

import org.jspecify.annotations.NullMarked;
