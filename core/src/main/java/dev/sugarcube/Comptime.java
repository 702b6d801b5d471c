package dev.sugarcube;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a value a compile-time constant of the kernels that use it, so that branches on it are folded and loops over it
 * can unroll. Each new value compiles the kernel again, once.
 *
 * {@snippet :
 * void blur(Device gpu, FloatArray in, FloatArray out, @Comptime int radius) {
 *     gpu.forEach(out.length(), i -> { ... radius ... });
 * }
 * }
 *
 * <p>It marks a field, a record component, a method's parameter or a local variable. On an object it covers every
 * number that the kernel reads through that object. On a plain array of primitives it covers the elements too; the
 * array may have up to 1,024, and the kernel must not write it.
 *
 * <p>On a parameter or variable of code that runs in the kernel, it requires a value that is computed from constants
 * and captured values alone. Any other is refused with a {@link KernelCompileException}.
 *
 * @see Unroll
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
// Without LOCAL_VARIABLE, javac rejects "@Comptime var", of which it would keep no trace.
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.RECORD_COMPONENT, ElementType.TYPE_USE})
public @interface Comptime {}
