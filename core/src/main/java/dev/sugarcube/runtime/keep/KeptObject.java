package dev.sugarcube.runtime.keep;

import dev.sugarcube.runtime.array.ArrayView;
import org.jspecify.annotations.Nullable;

/**
 * A kept array of references, collection, or object with fields that can change. Kernels read and write a shallow copy,
 * whose references lead to the host's objects, which are kept in their turn.
 */
final class KeptObject extends Kept {
    private final Contents contents;

    /** What the two sides last agreed on. */
    private Object base;

    private volatile Object twin;

    /** For a matrix whose rows lie in order in one allocation, those rows. */
    volatile @Nullable ArrayView rows;

    KeptObject(Object host, Contents contents) {
        super(host);
        this.contents = contents;
        this.base = contents.copy(host);
        this.twin = contents.copy(base);
    }

    Object twin() {
        return twin;
    }

    /** Gives the host the kernels' changes, where it has none of its own, and returns whether there were any. */
    boolean download(Outcome outcome) {
        boolean hasChanged = false;
        boolean hasConflict = false;
        for (int slot = 0; slot < contents.slots(base); slot++) {
            if (contents.isSame(twin, base, slot)) {
                continue;
            }
            if (slot < contents.slots(host) && contents.isSame(host, base, slot)) {
                contents.move(twin, host, slot);
            } else {
                outcome.noteConflict(host, slot, 1);
                hasConflict = true;
            }
            contents.move(twin, base, slot);
            hasChanged = true;
        }
        if (hasConflict) {
            outcome.saveKernelsCopy(host, contents.complete(contents.copy(twin), host));
        }
        return hasChanged;
    }

    /** Gives the kernels the host's changes, and returns whether there were any. */
    boolean upload() {
        if (contents.isSame(host, base)) {
            return false;
        }
        Object copy = contents.copy(host);
        twin = contents.copy(copy);
        base = copy;
        return true;
    }

    @Override
    void release() {}
}
