package dev.sugarcube.runtime.stream;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The failures of a stream that nobody has been told of. Guarded by the device's lock. */
public final class Errors {
    /** A loop of failing launches that never syncs must not fill the heap. */
    private static final int MAX_KEPT = 64;

    private final List<SugarcubeException> kept = new ArrayList<>();
    private long dropped;

    /** A copy with the stack of the thread that is about to throw it. */
    public static SugarcubeException rethrowable(SugarcubeException original) {
        String message = requireNonNull(original.getMessage());
        SugarcubeException copy = switch (original) {
            case KernelFaultException _ -> new KernelFaultException(message);
            case DeviceLostException _ -> new DeviceLostException(message);
            case DeviceMemoryException _ -> new DeviceMemoryException(message);
            default -> new SugarcubeException(message);
        };
        if (original.getCause() != null) {
            copy.initCause(original.getCause());
        }
        return copy;
    }

    void add(SugarcubeException error) {
        if (kept.contains(error)) {
            return;
        }
        if (kept.size() == MAX_KEPT) {
            dropped++;
        } else {
            kept.add(error);
        }
    }

    boolean isEmpty() {
        return kept.isEmpty();
    }

    List<SugarcubeException> peek() {
        return kept.stream().map(Errors::rethrowable).toList();
    }

    /**
     * Clears the errors and returns the first, with the others as its suppressed exceptions; null if there are none.
     *
     * @param own why the call that is about to throw has failed, if it has
     */
    @Nullable
    SugarcubeException take(@Nullable SugarcubeException own) {
        if (own != null && !kept.contains(own)) {
            kept.add(own instanceof DeviceLostException ? 0 : kept.size(), own);
        }
        if (kept.isEmpty()) {
            return null;
        }
        List<SugarcubeException> all = peek();
        all.subList(1, all.size()).forEach(all.getFirst()::addSuppressed);
        if (dropped > 0) {
            all.getFirst().addSuppressed(new SugarcubeException(dropped + " more failures were not kept."));
        }
        kept.clear();
        dropped = 0;
        return all.getFirst();
    }
}
