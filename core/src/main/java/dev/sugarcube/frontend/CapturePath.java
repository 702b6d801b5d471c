package dev.sugarcube.frontend;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** How to get from the kernel object, or from a class, to something that the kernel uses. */
sealed interface CapturePath {
    record Root() implements CapturePath {}

    /** A field of an object; with no owner, a static field. */
    record OfField(@Nullable CapturePath owner, Field field) implements CapturePath {}

    /** A number that the JDK gives out only by a method: a box's value or an enum constant's ordinal. */
    record Unwrapped(CapturePath owner) implements CapturePath {}

    record Length(CapturePath array) implements CapturePath {}

    /** One if both lead to the same object, else zero. */
    record Same(CapturePath first, CapturePath second) implements CapturePath {}
}
