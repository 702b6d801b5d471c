package dev.sugarcube.compiler.frontend.capture;

import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** Tells device arrays from other objects, and leads from kept data to the kernels' copy. */
@FunctionalInterface
public interface DeviceViews {
    /** The view behind a device array, a kept array of primitives or a kept matrix that lies in one piece; null for any other object. */
    @Nullable
    DeviceView of(Object object);

    /** Where kernels find the elements of an array of references or of a collection. */
    default Object contentsOf(Object container) {
        return container;
    }

    /** The object in which kernels find a field. */
    default Object holderOf(Field field, Object owner) {
        return owner;
    }
}
