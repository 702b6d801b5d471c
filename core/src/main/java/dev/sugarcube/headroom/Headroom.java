package dev.sugarcube.headroom;

import java.lang.ref.SoftReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves a {@link StackOverflowError} or an {@link OutOfMemoryError} to the start of a call, where nothing has changed
 * yet. Further in, it could strike between two updates of a device's state, break a class for good by failing its
 * initialiser, or end the JVM from a native library's callback.
 *
 * <p>What only cleans up after a call must not ask again: it would be refused where the call itself just had room. This
 * class has no initialiser of its own, since its first use may come with no room at all.
 */
public final class Headroom {
    /** Enough for a call, with a class to load and a lambda or a native function to link at its deepest point. */
    private static final int STACK_BYTES = 40 << 10;

    /** Less, so that a later step of a call that had room, or the {@code close} after it, is never refused. */
    private static final int LESSER_STACK_BYTES = 32 << 10;

    /**
     * Enough for a few shallow calls that load no class. A probe touches one word in each page, all in one set of the
     * processor's cache, so up to 20 KiB take a nanosecond and 40 KiB take tens.
     */
    private static final int SHALLOW_STACK_BYTES = 12 << 10;

    /** Enough for a driver's compiler, whose native code crashes if it runs out. */
    private static final int AMPLE_STACK_BYTES = 256 << 10;

    /** With its header the array just fills two of a collector's regions. */
    private static final int RESERVE_BYTES = (2 << 20) - 64;

    /** Between two tries to get heap, each of which costs a full collection. */
    public static final long HEAP_PAUSE_NANOS = 100_000_000;

    private static @Nullable Probes probes;
    private static volatile @Nullable SoftReference<byte[]> reserve;

    private Headroom() {}

    /** Throws unless there is stack and heap for a call. */
    public static void require() {
        requireStack();
        requireHeap();
    }

    public static void requireStack() {
        probes().forCall().run();
    }

    /** Throws unless there is stack to submit work, or to close something, which may be what frees the heap. */
    public static void requireLesserStack() {
        probes().forLaterStep().run();
    }

    /** Throws unless there is stack for bookkeeping that has run before. Whatever goes further must ask for more first. */
    public static void requireShallowStack() {
        probes().forBookkeeping().run();
    }

    /** Throws unless there is stack for a compiler. */
    public static void requireAmpleStack() {
        probes().forCompiler().run();
    }

    private static Probes probes() {
        Probes known = probes;
        if (known == null) {
            known = RoomyThread.call(new ProbeMaker());
            probes = known;
        }
        return known;
    }

    /** Runs an action with stack for a compiler, on another thread if this one lacks it. It must run no user's code. */
    public static <T> T withAmpleStack(Supplier<T> action) {
        try {
            requireAmpleStack();
        } catch (StackOverflowError _) {
            return RoomyThread.call(action);
        }
        return action.get();
    }

    /**
     * Throws unless there is a reserve, which the collector gives up before it fails an allocation. Another thread may
     * get to it first, so this makes a failure further in rare, and not impossible.
     *
     * @return the reserve, which no allocation can have while it is held
     */
    public static Object requireHeap() {
        SoftReference<byte[]> known = reserve;
        byte[] bytes = known == null ? null : known.get();
        if (bytes == null) {
            bytes = new byte[RESERVE_BYTES];
            reserve = new SoftReference<>(bytes);
        }
        return bytes;
    }

    /** Gives other threads time to free some heap. */
    public static void awaitHeap() {
        LockSupport.parkNanos(HEAP_PAUSE_NANOS);
    }

    private record Probes(Runnable forCall, Runnable forLaterStep, Runnable forBookkeeping, Runnable forCompiler) {}

    /** No lambda, since linking one takes more stack than the caller may have. */
    private static final class ProbeMaker implements Supplier<Probes> {
        @Override
        public Probes get() {
            return new Probes(
                    StackProbe.of(STACK_BYTES),
                    StackProbe.of(LESSER_STACK_BYTES),
                    StackProbe.of(SHALLOW_STACK_BYTES),
                    StackProbe.of(AMPLE_STACK_BYTES));
        }
    }
}
