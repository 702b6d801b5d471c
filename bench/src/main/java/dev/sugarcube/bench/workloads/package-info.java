/** Benchmarks of compiled code: the speed of kernels as users write them, and the accuracy of math. */
@NullMarked
package dev.sugarcube.bench.workloads;

import org.jspecify.annotations.NullMarked;
