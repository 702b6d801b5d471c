package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds what a scope keeps. */
final class Reachable {
    private Reachable() {}

    static void requireKeepable(List<Object> roots) {
        for (int i = 0; i < roots.size(); i++) {
            String name = "Argument " + (i + 1) + " of keep";
            Object root = Objects.requireNonNull(roots.get(i), () -> name + " is null.\nFix: leave it out.");
            Class<?> type = root.getClass();
            if (!Contents.of(root).isAccessible(root)) {
                throw new IllegalArgumentException(
                        name + " is in an arena that is closed, or belongs to another thread.");
            }
            if (Contents.of(root) == Contents.NONE
                    && Libraries.isJdk(type.getName())
                    && !(root instanceof String || root instanceof Enum || JdkTypes.isBox(type))) {
                throw new IllegalArgumentException(
                        name + " is a " + type.getName() + ", which cannot be kept.\nFix: keep"
                                + " arrays, your own objects, collections and maps. Use an array in place of a counter.");
            }
        }
    }

    /** Whether kernels may take its elements through its methods. */
    static boolean isJdkList(Object object) {
        return object instanceof List && Libraries.isJdk(object.getClass().getName());
    }

    /** The arrays and objects that are looked into, from the roots on and breadth first, so a matrix precedes its rows. */
    static List<Object> from(List<Object> roots) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Object> found = new ArrayList<>();
        Consumer<@Nullable Object> visit = object -> {
            if (object != null
                    && Contents.of(object) != Contents.NONE
                    && Contents.of(object).isAccessible(object)
                    && seen.add(object)) {
                found.add(object);
            }
        };
        for (Object root : roots) {
            visit.accept(root instanceof String text ? FieldContents.bytesOf(text) : root);
        }
        for (int next = 0; next < found.size(); next++) {
            Object object = found.get(next);
            Contents.of(object).forEachReference(object, visit);
            if (isJdkList(object)) {
                ((List<?>) object).forEach(visit);
            }
        }
        return found;
    }
}
