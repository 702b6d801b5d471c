package dev.sugarcube.kernels.common;

import dev.sugarcube.Device;
import dev.sugarcube.Launcher;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Compiles the later kernels of a call on other threads, while the first call of its kind compiles the first. */
public final class SideBySide {
    private static final boolean HAS_SPARE_CORES = Runtime.getRuntime().availableProcessors() >= 4;

    /** Weak keys and hashes, so that no device or class stays alive. A collision costs one call its speed. */
    private static final Map<Device, Set<Integer>> SEEN = Collections.synchronizedMap(new WeakHashMap<>());

    private SideBySide() {}

    /** Whether to {@link #run} this call that way. It takes a hash of what decides the call's kernels. */
    public static boolean suits(Launcher on, int kind) {
        Set<Integer> kinds = SEEN.computeIfAbsent(on.device(), _ -> ConcurrentHashMap.newKeySet());
        return kinds.add(kind) && HAS_SPARE_CORES && !isInitializingClass();
    }

    /** Another thread that compiled a lambda of that class would wait for this one. */
    private static boolean isInitializingClass() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("<clinit>")));
    }

    /** Runs the first step, and returns when the later ones have had their dry runs. Their real runs throw any error. */
    public static void run(Launcher on, Runnable first, List<Consumer<Launcher>> later) {
        CompletableFuture<?>[] compiled = later.stream()
                .map(step -> CompletableFuture.runAsync(
                        () -> step.accept(on.dryRun()),
                        task -> Thread.ofPlatform()
                                .daemon()
                                .name("sugarcube-compile")
                                .start(task)))
                .toArray(CompletableFuture<?>[]::new);
        try {
            first.run();
        } finally {
            CompletableFuture.allOf(compiled).exceptionally(_ -> null).join();
        }
    }
}
