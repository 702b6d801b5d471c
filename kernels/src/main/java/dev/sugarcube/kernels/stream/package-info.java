/**
 * The JDK's streams, run on a device. The four kinds of stream only adapt their lambdas to a {@code Pipe}, which has all the
 * logic. Its stages are fused into an {@code Emitter}, which the kernel of a terminal operation or of a stateful stage inlines.
 */
@NullMarked
package dev.sugarcube.kernels.stream;

import org.jspecify.annotations.NullMarked;
