package dev.sugarcube;

import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Both the host and a kernel have changed one element of {@linkplain KeepScope kept data} since the last exchange. All
 * other changes have been exchanged. Where the two conflict, both sides now have the host's value, and this exception has
 * the kernels'.
 */
public final class KeepConflictException extends SugarcubeException {
    private static final long serialVersionUID = 1;

    private final transient @Nullable IdentityHashMap<Object, Object> kernelsCopies;

    /** The map leads from each array or object with a conflict to the kernels' copy of it. */
    public KeepConflictException(String message, IdentityHashMap<Object, Object> kernelsCopies) {
        super(message);
        this.kernelsCopies = new IdentityHashMap<>(kernelsCopies);
    }

    /**
     * A shallow copy of a kept array, {@code ArrayList} or object, as the kernels had it before this exchange. Pass the one that holds
     * the element: for a matrix, that is a row. For an NIO buffer it is a {@code byte[]}, so pass that as an {@code Object}.
     *
     * @param <T> its type
     * @return null if it has no conflict
     */
    @SuppressWarnings("unchecked") // A copy has the class of its original.
    public <T> @Nullable T kernelsCopyOf(T kept) {
        return kernelsCopies == null ? null : (T) kernelsCopies.get(kept);
    }
}
