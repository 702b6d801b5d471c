package dev.sugarcube.runtime.keep;

import dev.sugarcube.KeepConflictException;
import dev.sugarcube.SugarcubeException;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What has gone wrong in one exchange. */
final class Outcome {
    private final IdentityHashMap<Object, Object> kernelsCopies = new IdentityHashMap<>();
    private @Nullable SugarcubeException failure;
    private long conflicts;
    private @Nullable Object latest;

    /** The array or object with the first conflict, and its lowest slot with one. */
    private @Nullable Object first;

    private int firstSlot;

    void fail(@Nullable SugarcubeException cause) {
        failure = failure != null ? failure : cause;
    }

    @Nullable
    SugarcubeException failure() {
        return failure;
    }

    synchronized void noteConflict(Object host, int slot, int count) {
        latest = host;
        conflicts += count;
        if (first == null || (first == host && slot < firstSlot)) {
            first = host;
            firstSlot = slot;
        }
    }

    /** Follows the merge of each array or object. */
    synchronized void saveKernelsCopy(Object host, Supplier<Object> copy) {
        if (host == latest) {
            kernelsCopies.put(host, copy.get());
        }
    }

    /** Throws the conflicts, which hold data, before the stream's errors. */
    synchronized void report(@Nullable SugarcubeException errors) {
        Object host = first;
        if (host != null) {
            var conflict = new KeepConflictException(describe(host), kernelsCopies);
            if (errors != null) {
                conflict.addSuppressed(errors);
            }
            throw conflict;
        } else if (errors != null) {
            throw errors;
        }
    }

    private String describe(Object host) {
        Object copy = kernelsCopies.get(host);
        Class<?> type = host.getClass();
        String name = type.isArray()
                ? type.getSimpleName().replaceFirst("\\[]", "[" + Array.getLength(host) + "]")
                : type.getSimpleName();
        String values = type.isArray() && type.getComponentType().isPrimitive()
                ? ": the host to " + Array.get(host, firstSlot) + " and a kernel to " + Array.get(copy, firstSlot)
                : "";
        return "Both the host and a kernel have changed "
                + (host instanceof ArrayList ? Contents.NONE : Contents.of(host)).describe(firstSlot) + " of a kept "
                + name
                + values + (conflicts > 1 ? ". " + conflicts + " elements conflict in all" : "")
                + ". The host's values stand, and this exception has the kernels'.\n"
                + "Fix: call the scope's sync() between one side's change and the other's.";
    }
}
