package dev.sugarcube.runtime.keep;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What one of the JDK's collections, maps or sets of bits holds. Kernels can only replace the elements of a list. */
final class CollectionContents implements Contents {
    @Override
    public void forEachReference(Object object, Consumer<Object> action) {
        referencesOf(object).filter(Objects::nonNull).forEach(action);
    }

    private static Stream<?> referencesOf(Object object) {
        return switch (object) {
            case Collection<?> collection -> collection.stream();
            case Map<?, ?> map -> map.entrySet().stream().flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()));
            default -> Stream.empty();
        };
    }

    @Override
    public boolean isMutable() {
        return true;
    }

    @Override
    public Object copy(Object object) {
        return switch (object) {
            case BitSet bits -> bits.clone();
            case SortedMap<?, ?> map -> new TreeMap<>(map);
            case IdentityHashMap<?, ?> map -> map.clone();
            case Map<?, ?> map -> new LinkedHashMap<>(map);
            case SortedSet<?> set -> new TreeSet<>(set);
            case Set<?> set -> new LinkedHashSet<>(set);
            default -> new ArrayList<>((Collection<?>) object);
        };
    }

    @Override
    public int slots(Object object) {
        return object instanceof List<?> list ? list.size() : 0;
    }

    @Override
    public boolean isSame(Object first, Object second, int slot) {
        return ((List<?>) first).get(slot) == ((List<?>) second).get(slot);
    }

    @Override
    public boolean isSame(Object first, Object second) {
        if (first instanceof BitSet) {
            return first.equals(second);
        }
        Iterator<?> others = referencesOf(second).iterator();
        return referencesOf(first).allMatch(reference -> others.hasNext() && others.next() == reference)
                && !others.hasNext();
    }

    @Override
    @SuppressWarnings("unchecked") // The kernel has stored the element in a copy of this very list.
    public void move(Object from, Object to, int slot) {
        ((List<Object>) to).set(slot, ((List<?>) from).get(slot));
    }
}
