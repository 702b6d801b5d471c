package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.compiler.frontend.pack.Holders;
import dev.sugarcube.compiler.frontend.pack.PackedData;
import dev.sugarcube.compiler.frontend.pack.PackedLayout;
import java.lang.reflect.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells device arrays from other objects, and leads from kept data to the kernels' side. By default nothing is kept. */
@FunctionalInterface
public interface DeviceViews extends Holders {
    /** The view behind a device array, a kept array of primitives or a kept matrix that lies in one piece; else null. */
    @Nullable
    DeviceView of(Object object);

    default boolean isKept(Object object) {
        return false;
    }

    /** A column of a kept array of records. Null if it is not kept in columns, as when it holds a null. */
    default @Nullable DeviceView columnOf(Object records, int column) {
        return null;
    }

    default Object[] elementsOf(Object[] array) {
        return array;
    }

    /** Null if only the list's own code can tell them. */
    default Object @Nullable [] elementsOf(List<?> list) {
        return list.toArray();
    }

    /** The object in which kernels find a field. */
    default Object holderOf(Field field, Object owner) {
        return owner;
    }

    /** See {@link PackedData#of}. */
    default @Nullable PackedData pack(PackedLayout layout, @Nullable Object[] captured, long[] scalars) {
        return PackedData.of(layout, captured, scalars, this);
    }
}
