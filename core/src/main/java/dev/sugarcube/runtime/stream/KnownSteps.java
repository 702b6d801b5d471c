package dev.sugarcube.runtime.stream;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The steps that a tuner's action has been seen to take outside any class initializer: its kernels, and the sizes of its
 * arrays and transfers. Walking the stack for an initializer costs several launches, so a {@link Transaction} does that
 * only at other steps.
 */
public final class KnownSteps {
    private static final int MAX_STEPS = 4096;

    private final Set<Long> steps = ConcurrentHashMap.newKeySet();

    boolean include(long step) {
        return steps.contains(step);
    }

    void add(long step) {
        if (steps.size() >= MAX_STEPS) {
            steps.clear();
        }
        steps.add(step);
    }

    /** A number for a step, from an object that says what is done and the bytes that it is done to. */
    public static long step(Object kind, long bytes) {
        return ((long) System.identityHashCode(kind) << Integer.SIZE) + bytes;
    }
}
