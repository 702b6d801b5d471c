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

/** Finds what a scope keeps. */
final class Reachable {
    private Reachable() {}

    static void requireKeepable(List<Object> roots) {
        for (int i = 0; i < roots.size(); i++) {
            String name = "Argument " + (i + 1) + " of keep";
            Object root = Objects.requireNonNull(roots.get(i), () -> name + " is null.\nFix: leave it out.");
            Class<?> type = root.getClass();
            if (Contents.of(root) == Contents.NONE
                    && Libraries.isJdk(type.getName())
                    && !(root instanceof String || root instanceof Enum || JdkTypes.isBox(type))) {
                throw new IllegalArgumentException(
                        name + " is a " + type.getName() + ", which cannot be kept.\nFix: keep"
                                + " arrays, your own objects, collections and maps. Use an array in place of a counter.");
            }
        }
    }

    /** The arrays and the objects that can change, from the roots on and breadth first, so a matrix precedes its rows. */
    static List<Object> from(List<Object> roots) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<Object> found = new ArrayList<>();
        Consumer<Object> visit = object -> {
            if ((object.getClass().isArray() || Contents.of(object) != Contents.NONE) && seen.add(object)) {
                found.add(object);
            }
        };
        roots.forEach(visit);
        for (int next = 0; next < found.size(); next++) {
            Contents.of(found.get(next)).forEachReference(found.get(next), visit);
        }
        found.removeIf(
                object -> !object.getClass().isArray() && !Contents.of(object).isMutable());
        return found;
    }
}
