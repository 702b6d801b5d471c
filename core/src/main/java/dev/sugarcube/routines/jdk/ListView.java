package dev.sugarcube.routines.jdk;

import java.io.Serializable;
import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.ListIterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel runs in place of the JDK's lists, whose fields are closed to it. Each kind has the public supertypes of the
 * list that it stands for. It is only ever read as bytecode, and the front end refuses the calls that would change it.
 */
public abstract class ListView extends AbstractCollection<Object> implements List<Object>, RandomAccess {
    /** From {@link List#of}. */
    @SuppressWarnings("serial")
    public static class Whole extends ListView implements Serializable {
        private final Object[] elements;

        private Whole(Object[] elements) {
            this.elements = elements;
        }

        @Override
        public int size() {
            return elements.length;
        }

        @Override
        public Object get(int index) {
            return elements[index];
        }
    }

    /** The JDK has one of these. */
    @SuppressWarnings("serial")
    public static final class Empty extends Whole {
        private Empty(Object[] elements) {
            super(elements);
        }
    }

    /** It serves one call on a captured list. */
    @SuppressWarnings("serial")
    static final class OfHost extends Whole {
        private OfHost(Object[] elements) {
            super(elements);
        }

        @Override
        public Iterator<Object> iterator() {
            return new Cursor(this, 0);
        }
    }

    private static final class Part extends ListView {
        private final ListView whole;
        private final int offset;
        private final int size;

        Part(ListView whole, int offset, int size) {
            this.whole = whole;
            this.offset = offset;
            this.size = size;
        }

        @Override
        public int size() {
            return size;
        }

        @Override
        public Object get(int index) {
            return whole.get(offset + Objects.checkIndex(index, size));
        }
    }

    /** By itself, it stands for a captured list's iterator, whose class is not known. */
    public static class Cursor implements Iterator<Object> {
        final ListView list;
        int next;

        Cursor(ListView list, int next) {
            this.list = list;
            this.next = next;
        }

        @Override
        public boolean hasNext() {
            return next < list.size();
        }

        @Override
        public Object next() {
            if (next == list.size()) {
                throw new NoSuchElementException();
            }
            return list.get(next++);
        }
    }

    private static final class ListCursor extends Cursor implements ListIterator<Object> {
        /** What {@code iterator()} gives has this interface too, but throws from the methods that it adds. */
        private final boolean goesBack;

        ListCursor(ListView list, int next, boolean goesBack) {
            super(list, next);
            this.goesBack = goesBack;
        }

        @Override
        public int nextIndex() {
            if (!goesBack) {
                throw new UnsupportedOperationException();
            }
            return next;
        }

        @Override
        public int previousIndex() {
            return nextIndex() - 1;
        }

        @Override
        public boolean hasPrevious() {
            return nextIndex() > 0;
        }

        @Override
        public Object previous() {
            if (!hasPrevious()) {
                throw new NoSuchElementException();
            }
            return list.get(--next);
        }

        @Override
        public native void remove();

        @Override
        public native void set(Object element);

        @Override
        public native void add(Object element);
    }

    static ListView over(Object[] elements) {
        return new OfHost(elements);
    }

    static ListView copyOf(Object[] elements) {
        Object[] copy = elements.clone();
        for (Object element : copy) {
            Objects.requireNonNull(element);
        }
        return copy.length == 0 ? new Empty(copy) : new Whole(copy);
    }

    @Override
    public boolean contains(Object wanted) {
        return indexOf(wanted) >= 0;
    }

    @Override
    public int indexOf(Object wanted) {
        Objects.requireNonNull(wanted);
        for (int i = 0; i < size(); i++) {
            if (wanted.equals(get(i))) {
                return i;
            }
        }
        return -1;
    }

    @Override
    public int lastIndexOf(Object wanted) {
        Objects.requireNonNull(wanted);
        for (int i = size() - 1; i >= 0; i--) {
            if (wanted.equals(get(i))) {
                return i;
            }
        }
        return -1;
    }

    @Override
    public Object[] toArray() {
        Object[] array = new Object[size()];
        for (int i = 0; i < array.length; i++) {
            array[i] = get(i);
        }
        return array;
    }

    @Override
    public List<Object> subList(int from, int to) {
        if (from < 0 || to > size()) {
            throw new IndexOutOfBoundsException(from < 0 ? "fromIndex = " + from : "toIndex = " + to);
        }
        if (from > to) {
            throw new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
        }
        return new Part(this, from, to - from);
    }

    @Override
    public Iterator<Object> iterator() {
        return new ListCursor(this, 0, false);
    }

    @Override
    public ListIterator<Object> listIterator() {
        return listIterator(0);
    }

    @Override
    public ListIterator<Object> listIterator(int index) {
        if (index < 0 || index > size()) {
            throw new IndexOutOfBoundsException("Index: " + index + " Size: " + size());
        }
        return new ListCursor(this, index, true);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        if (other == this) {
            return true;
        }
        if (!(other instanceof List<?> list)) {
            return false;
        }
        Iterator<?> others = list.iterator();
        for (int i = 0; i < size(); i++) {
            if (!others.hasNext() || !Objects.equals(get(i), others.next())) {
                return false;
            }
        }
        return !others.hasNext();
    }

    @Override
    public int hashCode() {
        int hash = 1;
        for (int i = 0; i < size(); i++) {
            hash = 31 * hash + get(i).hashCode();
        }
        return hash;
    }

    @Override
    public native Object set(int index, Object element);

    @Override
    public native void add(int index, Object element);

    @Override
    public native boolean addAll(int index, Collection<?> elements);

    @Override
    public native Object remove(int index);
}
