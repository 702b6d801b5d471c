package dev.sugarcube.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares graphs of objects by their numbers, and by which of their references lead to one object. */
public final class ObjectGraphs {
    private final IdentityHashMap<Object, Integer> numbers = new IdentityHashMap<>();
    private final List<Object> objects = new ArrayList<>();

    private ObjectGraphs() {}

    /** Runs a kernel over one graph on the device and over a second in plain Java. It must change them, and alike. */
    public static <A> void assertSameEffect(Device device, int items, Supplier<A> data, Function<A, Kernel1D> kernel) {
        A expected = data.get();
        A actual = data.get();
        List<String> before = describe(actual);

        // The device comes first, so that it finds none of the caches that plain Java fills.
        device.forEach(items, kernel.apply(actual));
        IntStream.range(0, items).forEach(kernel.apply(expected)::run);

        assertThat(describe(expected)).isNotEqualTo(before);
        assertThat(describe(actual)).isEqualTo(describe(expected));
    }

    /** A line for each object that the root leads to. */
    public static List<String> describe(Object root) {
        ObjectGraphs graph = new ObjectGraphs();
        List<String> lines = new ArrayList<>(List.of(graph.name(root)));
        for (int i = 0; i < graph.objects.size(); i++) {
            Object object = graph.objects.get(i);
            lines.add("#" + i + " " + object.getClass().getSimpleName()
                    + partsOf(object).stream().map(graph::name).toList());
        }
        return lines;
    }

    private String name(@Nullable Object object) {
        boolean isValue = object == null
                || object instanceof Enum
                || (object.getClass().getModule() == Object.class.getModule()
                        && !(object instanceof Collection
                                || object instanceof Map
                                || object.getClass().isArray()));
        if (isValue) {
            return String.valueOf(object);
        }
        return "#"
                + numbers.computeIfAbsent(object, found -> {
                    objects.add(found);
                    return objects.size() - 1;
                });
    }

    private static List<@Nullable Object> partsOf(Object object) {
        List<@Nullable Object> parts = new ArrayList<>();
        if (object.getClass().isArray()) {
            IntStream.range(0, Array.getLength(object)).forEach(i -> parts.add(Array.get(object, i)));
        } else if (object instanceof Collection<?> collection) {
            parts.addAll(collection);
        } else if (object instanceof Map<?, ?> map) {
            parts.addAll(map.values());
        } else {
            for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
                for (Field field : type.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                        parts.add(read(field, object));
                    }
                }
            }
        }
        return parts;
    }

    private static @Nullable Object read(Field field, Object object) {
        try {
            return field.get(object);
        } catch (IllegalAccessException e) {
            throw new LinkageError("The field is open", e);
        }
    }
}
