package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A glance at a linked structure, to tell data from a program such as an expression tree.
 *
 * @param nodes how many objects it has, as far as they were counted
 * @param classes those of its objects that lead to others
 */
record DataShape(int nodes, int depth, int classes) {
    private static final int MAX_NODES_OF_ONE_CLASS = 128;
    private static final int MAX_NODES = 2048;

    /** The code for a deeper tree may need more stack than a kernel has, unless it is specialized. */
    private static final int MAX_PACKED_DEPTH = 64;

    private static final int MAX_COUNTED = 50_000;

    static DataShape of(Object head) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Set<Class<?>> classes = new HashSet<>();
        int depth = 0;
        List<Object> heads = new ArrayList<>();
        addNodes(head, heads, 0);
        for (List<Object> level = heads; !level.isEmpty() && seen.size() < MAX_COUNTED; depth++) {
            List<Object> next = new ArrayList<>();
            for (Object node : level) {
                int known = next.size();
                for (Field field : seen.add(node) ? Linker.instanceFields(node.getClass()) : List.<Field>of()) {
                    if (!field.getType().isPrimitive() && field.trySetAccessible()) {
                        addNodes(CapturePlan.readObject(field, node), next, 0);
                    }
                }
                if (next.size() > known) {
                    classes.add(node.getClass());
                }
            }
            level = next;
        }
        // The JDK's own nodes are closed to this glance.
        return heads.isEmpty() ? new DataShape(MAX_COUNTED, 1, 1) : new DataShape(seen.size(), depth, classes.size());
    }

    private static void addNodes(@Nullable Object object, List<Object> nodes, int nesting) {
        if (object == null || nesting > 2 || nodes.size() > MAX_COUNTED) {
            return;
        }
        boolean isJdk = Libraries.isJdk(object.getClass().getName());
        Collection<?> members = object instanceof Object[] array
                ? Arrays.asList(array)
                : isJdk && object instanceof Map<?, ?> map
                        ? map.values()
                        : isJdk && object instanceof Collection<?> collection ? collection : null;
        if (members != null) {
            members.forEach(member -> addNodes(member, nodes, nesting + 1));
        } else if (!isJdk && !object.getClass().isArray() && !isOpaque(object.getClass())) {
            nodes.add(object);
        }
    }

    boolean isLarge() {
        return nodes > PackingPolicy.MAX_SPECIALIZED_LENGTH / 2;
    }

    boolean isLargeTree() {
        return nodes >= MAX_COUNTED
                || (depth <= MAX_PACKED_DEPTH && nodes > (classes == 1 ? MAX_NODES_OF_ONE_CLASS : MAX_NODES));
    }

    /** Whether objects of a class are never looked into as data: constants, and the API's own objects. */
    static boolean isOpaque(Class<?> type) {
        return Enum.class.isAssignableFrom(type)
                || type == Boolean.class
                || (Libraries.actsForCaller(type.getName()) && !Libraries.isJdk(type.getName()));
    }

    /** Whether the elements hold nothing but numbers, strings and other such objects. */
    static boolean isFlat(Object[] elements) {
        return Arrays.stream(elements).allMatch(element -> element == null || isFlat(element.getClass(), 0));
    }

    private static boolean isFlat(Class<?> type, int depth) {
        if (type.isArray()) {
            return isFlat(type.getComponentType(), depth);
        }
        if (type.isPrimitive() || type == String.class || JdkTypes.isBox(type) || Enum.class.isAssignableFrom(type)) {
            return true;
        }
        return depth < 4
                && !Modifier.isAbstract(type.getModifiers())
                && !type.isHidden()
                && !isOpaque(type)
                && !Libraries.isJdk(type.getName())
                && Linker.instanceFields(type).stream().allMatch(field -> isFlat(field.getType(), depth + 1));
    }
}
