package dev.sugarcube.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test once on each of the {@link TestDevices}, passing the device as a parameter.
 *
 * <p>Tests share the device and must not close it. A test also fails if it leaves an unreported fault behind, draws a
 * message from the validation layer or emits SPIR-V that is invalid or does not translate to Metal's language.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Tag("device")
@TestTemplate
@ExtendWith(DeviceExtension.class)
public @interface OnEveryDevice {}
