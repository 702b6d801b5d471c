package dev.sugarcube.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * For a class whose kernels lavapipe takes long to compile. Each of its {@link OnEveryDevice} tests runs on one of the
 * software GPUs, always the same one, and on all other devices. A run that is thorough or names its devices takes no
 * turns.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface SoftwareGpusTakeTurns {}
