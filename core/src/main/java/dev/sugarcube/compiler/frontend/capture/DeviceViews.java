package dev.sugarcube.compiler.frontend.capture;

import org.jspecify.annotations.Nullable;

/** Tells device arrays from other objects. */
@FunctionalInterface
public interface DeviceViews {
    /** The view behind a device array; null for any other object. */
    @Nullable
    DeviceView of(Object object);
}
