package dev.sugarcube.runtime.keep;

import java.lang.reflect.Field;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A kept array or object. The kernels' side of it is a shallow copy on the host, the twin, whose references lead to the
 * host's objects. A {@link DeviceCopy} may be ahead of the twin.
 */
final class Kept {
    /** Something that has been made from twins. */
    interface Dependent {
        boolean isClosed();

        /** Is told that a twin is about to change. */
        void invalidate(boolean inReferences);

        /** Is told that something which it was made from is no longer kept. */
        void close();
    }

    /** A list, whose cells a million objects may share. */
    private record Dependents(Dependent first, @Nullable Dependents rest) {}

    final Object host;
    final Contents contents;

    /** How many scopes hold it. */
    int scopes;

    /** How often a reference in the twin has changed. */
    int relinks;

    /** For an array of primitives or a matrix, where it lies if a kernel captures it. */
    @Nullable
    KeptView view;

    /** For an array of records, the same. */
    @Nullable
    RecordCopy records;

    @Nullable
    KeptList asList;

    /** What the two sides last agreed on. */
    private Object base;

    /** It is the base until a kernel changes it. */
    private Object twin;

    private @Nullable Dependents dependents;

    Kept(Object host) {
        this.host = host;
        this.contents = Contents.of(host);
        this.base = contents.copy(host);
        this.twin = base;
    }

    Object twin() {
        return twin;
    }

    /** The twin, with what the device has made of one field. */
    Object twinWith(Field field) {
        forEachCopy(copy -> {
            if (copy.holds(field)) {
                copy.flushOrThrow();
            }
        });
        return twin;
    }

    /** Whether a kernel may have written it since the last exchange. */
    boolean isWritten() {
        boolean[] isAhead = {false};
        forEachCopy(copy -> isAhead[0] |= copy.isAhead());
        return twin != base || isAhead[0];
    }

    Object twinToWrite() {
        twin = twin == base ? contents.copy(base) : twin;
        return twin;
    }

    void replaceTwin(Object next) {
        twin = next;
    }

    /** Nulls are passed over. */
    @SuppressWarnings("ReferenceEquality") // Neighbours mostly share the very same list.
    static void addDependent(List<? extends @Nullable Kept> all, Dependent dependent) {
        Dependents before = null;
        Dependents after = new Dependents(dependent, null);
        for (Kept kept : all) {
            if (kept != null && (kept.dependents == null || kept.dependents.first != dependent)) {
                if (kept.dependents != before) {
                    before = kept.dependents;
                    after = new Dependents(dependent, stillOpen(before));
                }
                kept.dependents = after;
            }
        }
    }

    private static @Nullable Dependents stillOpen(@Nullable Dependents list) {
        Dependents open = null;
        for (Dependents cell = list; cell != null; cell = cell.rest) {
            open = cell.first.isClosed() ? open : new Dependents(cell.first, open);
        }
        return open;
    }

    void forEachDependent(Consumer<Dependent> action) {
        for (Dependents cell = dependents; cell != null; cell = cell.rest) {
            if (!cell.first.isClosed()) {
                action.accept(cell.first);
            }
        }
    }

    void forEachCopy(Consumer<DeviceCopy> action) {
        forEachDependent(dependent -> {
            if (dependent instanceof DeviceCopy copy) {
                action.accept(copy);
            }
        });
    }

    /** Precedes a change of the twin, which no copy on the device is ahead of. */
    void invalidate(boolean inReferences) {
        relinks += inReferences ? 1 : 0;
        forEachDependent(dependent -> dependent.invalidate(inReferences));
    }

    /** Gives the host the kernels' changes, where it has none of its own. Returns whether any was of a reference. */
    boolean giveToHost(Outcome outcome) {
        return giveTo(host, host, outcome);
    }

    /** The same for an array behind a list, which has another by now if it has grown. */
    boolean giveTo(Object target, Object owner, Outcome outcome) {
        if (twin == base) {
            return false;
        }
        boolean isRelinked = !contents.haveSameReferences(twin, base);
        contents.merge(base, twin, target, (slot, count) -> outcome.noteConflict(owner, slot, count));
        base = twin;
        outcome.saveKernelsCopy(
                owner, () -> owner == host ? contents.present(twin, host) : KeptList.present((Object[]) twin));
        return isRelinked;
    }

    /** Gives the kernels the host's changes. Returns whether any was of a reference. */
    boolean takeFromHost() {
        if (contents.areSame(host, base)) {
            return false;
        }
        Object copy = contents.copy(host);
        boolean isRelinked = !contents.haveSameReferences(copy, base);
        invalidate(isRelinked);
        base = copy;
        twin = copy;
        return isRelinked;
    }
}
