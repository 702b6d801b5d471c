/** Benchmarks of overheads: start-up, compilation, launches, graphs, memory and transfers. */
@NullMarked
package dev.sugarcube.bench.runtime;

import org.jspecify.annotations.NullMarked;
