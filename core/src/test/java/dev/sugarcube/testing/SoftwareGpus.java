package dev.sugarcube.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * For a class whose kernels lavapipe takes long to compile. Its {@link OnEveryDevice} tests leave out the software GPUs
 * of other drivers, unless the run is thorough or names its devices. They still run on cpu and on real GPUs.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface SoftwareGpus {
    /** The drivers that stay. */
    String[] value();
}
