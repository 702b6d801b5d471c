package dev.sugarcube.runtime.fault;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The failures of a stream that no call has thrown yet. Safe from any thread. */
public final class ErrorQueue {
    /** A loop of failing launches that never syncs must not fill the heap. */
    private static final int MAX_KEPT = 64;

    private final List<SugarcubeException> kept = new ArrayList<>();
    private long dropped;

    /** How many of them have been printed, and how many are being. */
    private int printed;

    private int printing;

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

    public synchronized void add(SugarcubeException error) {
        if (kept.contains(error)) {
            return;
        }
        if (kept.size() == MAX_KEPT) {
            dropped++;
        } else {
            kept.add(error);
        }
    }

    /** The distinct messages that have been added since {@link #markPrinted}. */
    synchronized List<String> unprinted() {
        printing = kept.size();
        Stream<Throwable> errors = kept.stream()
                .skip(printed)
                .flatMap(error -> Stream.concat(Stream.of(error), Stream.of(error.getSuppressed())));
        Stream<String> rest = dropped > 0 && printed < kept.size() ? Stream.of(droppedNote()) : Stream.empty();
        return Stream.concat(errors.map(error -> String.valueOf(error.getMessage())), rest)
                .distinct()
                .toList();
    }

    /** Takes note that the last {@link #unprinted} are printed. They stay, for a shutdown hook that may yet sync. */
    synchronized void markPrinted() {
        printed = printing;
    }

    private String droppedNote() {
        return dropped + " more failures were not kept.";
    }

    public synchronized List<SugarcubeException> peek() {
        return kept.stream().map(ErrorQueue::rethrowable).toList();
    }

    /**
     * Clears the errors and returns the first, with the others as its suppressed exceptions; null if there are none.
     *
     * @param own why the call that is about to throw has failed, if it has
     */
    public synchronized @Nullable SugarcubeException take(@Nullable SugarcubeException own) {
        if (own != null && !kept.contains(own)) {
            kept.add(own instanceof DeviceLostException ? 0 : kept.size(), own);
        }
        if (kept.isEmpty()) {
            return null;
        }
        List<SugarcubeException> all = peek();
        all.subList(1, all.size()).forEach(all.getFirst()::addSuppressed);
        if (dropped > 0) {
            all.getFirst().addSuppressed(new SugarcubeException(droppedNote()));
        }
        kept.clear();
        dropped = 0;
        printed = 0;
        printing = 0;
        return all.getFirst();
    }
}
