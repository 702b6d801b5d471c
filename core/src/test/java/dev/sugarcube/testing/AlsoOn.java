package dev.sugarcube.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Adds stand-ins, such as the {@link RoundTrip}, to the devices of a class's {@link OnEveryDevice} tests, unless the run names its own. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface AlsoOn {
    String[] value();
}
