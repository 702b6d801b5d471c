package dev.sugarcube.headroom;

import java.lang.ref.SoftReference;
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

    /** Enough for a driver's compiler, whose native code crashes if it runs out. */
    private static final int AMPLE_STACK_BYTES = 256 << 10;

    /** With its header the array just fills two of a collector's regions. */
    private static final int RESERVE_BYTES = (2 << 20) - 64;

    private static @Nullable Runnable probe;
    private static @Nullable Runnable ampleProbe;
    private static volatile @Nullable SoftReference<byte[]> reserve;

    private Headroom() {}

    /** Throws unless there is stack and heap for a call. It takes about ten nanoseconds. */
    public static void require() {
        requireStack();
        requireHeap();
    }

    public static void requireStack() {
        Runnable known = probe;
        if (known == null) {
            known = RoomyThread.call(new ProbeMaker(STACK_BYTES));
            probe = known;
        }
        known.run();
    }

    /** Throws unless there is stack for a compiler. */
    public static void requireAmpleStack() {
        Runnable known = ampleProbe;
        if (known == null) {
            known = RoomyThread.call(new ProbeMaker(AMPLE_STACK_BYTES));
            ampleProbe = known;
        }
        known.run();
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

    /** No lambda, since linking one takes more stack than the caller may have. */
    private record ProbeMaker(int bytes) implements Supplier<Runnable> {
        @Override
        public Runnable get() {
            return StackProbe.of(bytes);
        }
    }
}
