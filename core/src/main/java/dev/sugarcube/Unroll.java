package dev.sugarcube;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Unrolls the loop whose variable it marks: the kernel gets a copy of the body for each iteration, in which the counter
 * is a constant.
 *
 * {@snippet :
 * for (@Unroll int k = 0; k < taps; k++) {
 *     sum += weights.get(k) * in.get(i + k);
 * }
 * }
 *
 * <p>Captured values that decide the trip count become {@link Comptime}. A loop whose trip count differs between items,
 * or is over 4,096, is refused with a {@link KernelCompileException}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE_USE)
public @interface Unroll {}
