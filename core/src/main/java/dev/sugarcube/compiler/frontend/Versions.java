package dev.sugarcube.compiler.frontend;

import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.frontend.capture.CapturePlan;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.Reading;
import dev.sugarcube.compiler.ir.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The versions of one kernel class, in a tree. A launch tries the version at the root. Where a guard fails, a hash of what
 * it has found leads to the next version, which goes on from there. Each version's own plan decides whether it fits, so the
 * tree is only a hint, and readers need no lock.
 *
 * @param <T> what the caller makes of each program
 */
final class Versions<T> {
    static final class Version<T> {
        final Shape shape;
        final CapturePlan plan;
        final long bytes;
        final T program;

        /** How many versions had been added at its last launch. Races on this only blur the order of eviction. */
        private int lastUse;

        Version(Program source, T program) {
            this.shape = source.kernel().shape();
            this.plan = source.plan();
            this.bytes = source.heapBytes();
            this.program = program;
        }

        boolean takes(Shape wanted) {
            return wanted.isGrouped()
                    ? shape.equals(wanted)
                    : shape.dimensions() == wanted.dimensions() && !shape.isGrouped();
        }

        @Nullable
        Arguments read(Object kernel, Shape wanted, DeviceViews views) {
            return takes(wanted) ? plan.read(kernel, views).arguments() : null;
        }
    }

    private static final class Node<T> {
        final Version<T> version;

        /** Where a reading that comes from the parent goes on. */
        final int firstStep;

        volatile Map<Long, Node<T>> children = Map.of();

        Node(Version<T> version, int firstStep) {
            this.version = version;
            this.firstStep = firstStep;
        }

        /** The step is part of each key, so a child's first step is never past one that has failed. */
        @Nullable
        Node<T> next(Reading reading, Shape shape) {
            Map<Long, Node<T>> known = children;
            Node<T> child = known.get(exactKey(reading, shape));
            return child != null ? child : known.get(anyKey(reading));
        }

        private static long exactKey(Reading reading, Shape shape) {
            long found = reading.found() * 31 + shape.groupSize();
            return ((long) Long.hashCode(found) << Integer.SIZE) | Integer.toUnsignedLong(2 * reading.stop());
        }

        /** For a version that takes any value where the guard looks. */
        private static long anyKey(Reading reading) {
            return 2L * reading.stop() + 1;
        }

        void add(Version<T> child, Reading reading, Shape shape) {
            Map<Long, Node<T>> more = new HashMap<>(children);
            more.put(
                    reading.isSettledBy(child.plan) ? exactKey(reading, shape) : anyKey(reading),
                    new Node<>(child, reading.stepsSharedWith(child.plan)));
            children = Map.copyOf(more);
        }
    }

    private final long maxBytes;

    private volatile @Nullable Node<T> root;
    private volatile List<Version<T>> all = List.of();
    private int added;
    private boolean hasForgotten;

    Versions(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** The latest come first. */
    List<Version<T>> all() {
        return all;
    }

    /** Whether any version has had to make room. */
    synchronized boolean hasForgotten() {
        return hasForgotten;
    }

    /** The version that the tree leads to, with its arguments, if it fits and its code is current. */
    Programs.@Nullable Bound<T> find(Object kernel, Shape shape, DeviceViews views) {
        Node<T> node = root;
        Reading reading = node == null ? null : node.version.plan.read(kernel, views);
        while (node != null && reading != null) {
            Version<T> version = node.version;
            Arguments arguments = version.takes(shape) ? reading.arguments() : null;
            if (arguments != null) {
                noteUse(version);
                return version.plan.hasCurrentCode() ? new Programs.Bound<>(version.program, arguments) : null;
            }
            node = node.next(reading, shape);
            if (node != null) {
                reading.switchTo(node.version.plan, node.firstStep);
            }
        }
        return null;
    }

    void noteUse(Version<T> version) {
        if (version.lastUse != added) {
            version.lastUse = added;
        }
    }

    /** Lets the tree lead from the kernel object to a version that fits it. */
    synchronized void file(Version<T> version, Object kernel, Shape shape, DeviceViews views) {
        if (!all.contains(version)) {
            return;
        }
        Node<T> node = Objects.requireNonNullElse(root, new Node<>(version, 0));
        root = node;
        for (Reading reading = node.version.plan.read(kernel, views); node.version != version; ) {
            Node<T> next = node.next(reading, shape);
            if (next == null) {
                node.add(version, reading, shape);
                return;
            }
            reading.switchTo(next.version.plan, next.firstStep);
            node = next;
        }
    }

    synchronized void add(Version<T> version) {
        version.lastUse = ++added;
        all = with(version, all);
        if (all.size() > Program.MIN_KEPT
                && all.stream().mapToLong(kept -> kept.bytes).sum() > maxBytes) {
            forgetLeastUsed();
        }
    }

    /** A quarter goes at once, since the tree must then grow again. */
    private void forgetLeastUsed() {
        record Use<T>(Version<T> version, int time) {}
        Set<Version<T>> stale = new HashSet<>();
        all.reversed().stream()
                .map(version -> new Use<>(version, version.lastUse))
                .sorted(Comparator.comparingInt(Use::time))
                .limit(Math.min(all.size() / 4, all.size() - Program.MIN_KEPT))
                .forEach(use -> stale.add(use.version()));
        removeIf(stale::contains);
        hasForgotten = true;
    }

    synchronized void removeIf(Predicate<Version<T>> test) {
        all = all.stream().filter(test.negate()).toList();
        root = null;
    }

    private static <E> List<E> with(E first, List<E> rest) {
        List<E> list = new ArrayList<>(rest);
        list.addFirst(first);
        return List.copyOf(list);
    }
}
