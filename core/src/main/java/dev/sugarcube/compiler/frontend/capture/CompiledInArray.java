package dev.sugarcube.compiler.frontend.capture;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a plain array that were compiled into a launch: a constant table, one element of an array of objects
 * or of a list, or a list's size. Two are equal if they take the same from the same array.
 */
public final class CompiledInArray {
    private static final int WHOLE = -1;
    private static final int SIZE = -2;

    private final Object array;
    private final int index;
    private final @Nullable Object contents;
    private final String name;

    private CompiledInArray(Object array, int index, @Nullable Object contents, String name) {
        this.array = array;
        this.index = index;
        this.contents = contents;
        this.name = name;
    }

    static CompiledInArray table(Object array, Object copy, String name) {
        return new CompiledInArray(array, WHOLE, copy, name);
    }

    static CompiledInArray element(Object array, int index, @Nullable Object element, String name) {
        return new CompiledInArray(array, index, element, name);
    }

    static CompiledInArray size(Object list, int size, String name) {
        return new CompiledInArray(list, SIZE, size, name);
    }

    public boolean hasChanged() {
        return switch (index) {
            case WHOLE -> !Matrix.haveSameBits(array, Objects.requireNonNull(contents));
            case SIZE -> !Objects.equals(contents, ((List<?>) array).size());
            default ->
                array instanceof List<?> list
                        ? index >= list.size() || list.get(index) != contents
                        : ((Object[]) array)[index] != contents;
        };
    }

    public String name() {
        return name;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CompiledInArray that
                && array == that.array
                && index == that.index
                && contents == that.contents;
    }

    @Override
    public int hashCode() {
        return 31 * System.identityHashCode(array) + index;
    }
}
