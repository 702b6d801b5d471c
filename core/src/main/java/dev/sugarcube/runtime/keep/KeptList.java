package dev.sugarcube.runtime.keep;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a kept array or list of the JDK's, for the kernels that take them as an array. It holds until the twin of one of the
 * list's inner objects changes.
 */
final class KeptList implements Kept.Dependent {
    final Object[] elements;

    /** The same as a list, for libraries. */
    final List<Object> view;

    private final Kept list;
    private final KeptData data;
    private final List<Kept> arrays = new ArrayList<>(1);
    private boolean isClosed;

    /** For a list, the host and the twins agree. */
    KeptList(Kept list, KeptData data) {
        this.list = list;
        this.elements = list.twin() instanceof Object[] array ? array.clone() : ((List<?>) list.host).toArray();
        this.view = Collections.unmodifiableList(Arrays.asList(elements));
        this.data = data;
        List<Kept> parts = new ArrayList<>(List.of(list));
        Set<Kept> seen = new HashSet<>(parts);
        for (int next = 0; next < parts.size(); next++) {
            Kept part = parts.get(next);
            if (part.host instanceof Object[]) {
                arrays.add(part);
            } else if (part.contents instanceof FieldContents fields) {
                fields.forEachPart(part.host, inner -> {
                    Kept kept = data.find(inner);
                    if (kept != null && seen.add(kept)) {
                        parts.add(kept);
                    }
                });
            }
        }
        Kept.addDependent(parts, this);
        data.listsByElements.put(elements, list);
        data.listsByElements.put(view, list);
    }

    /** Gives an {@link ArrayList} what kernels have stored in the array behind it, and returns whether they have. */
    static boolean giveToHost(Kept list, KeptData data, Outcome outcome) {
        boolean[] hasChanged = {false};
        if (list.host instanceof ArrayList && list.contents instanceof FieldContents fields) {
            fields.forEachArray(list.twin(), list.host, (own, hosts) -> {
                Kept array = data.find(own);
                hasChanged[0] |= array != null && array.giveTo(hosts, list.host, outcome);
            });
        }
        return hasChanged[0];
    }

    /** The list that such an array stands for. */
    static List<@Nullable Object> present(Object[] array) {
        int size = array.length;
        while (size > 0 && array[size - 1] == null) {
            size--;
        }
        return new ArrayList<>(Arrays.asList(array).subList(0, size));
    }

    /** Some lists keep their inner objects closed, so an exchange compares the elements themselves. */
    boolean closeIfChanged() {
        Object[] now = list.host instanceof List<?> own ? own.toArray() : elements;
        if (now.length != elements.length || !Contents.of(now).areSame(now, elements)) {
            close();
        }
        return isClosed;
    }

    /** Closes this if a kernel has replaced a record in the array behind the list. */
    void flush() {
        arrays.forEach(array -> array.forEachCopy(DeviceCopy::flushOrThrow));
    }

    @Override
    public boolean isClosed() {
        return isClosed;
    }

    @Override
    public void invalidate(boolean inReferences) {
        if (inReferences) {
            close();
        }
    }

    @Override
    public void close() {
        isClosed = true;
        data.listsByElements.remove(elements);
        data.listsByElements.remove(view);
        list.asList = null;
        list.relinks++;
        list.forEachDependent(dependent -> {
            if (dependent instanceof KeptPackings.Packing) {
                dependent.close();
            }
        });
    }
}
