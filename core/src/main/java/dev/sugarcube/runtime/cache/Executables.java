package dev.sugarcube.runtime.cache;

import dev.sugarcube.compiler.Variant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A device's compiled kernels: each is compiled once, and the least recently used go when there are too many. */
public final class Executables {
    private final int capacity;
    private final Map<Variant, Executable> ready = new ConcurrentHashMap<>();
    private final Map<Variant, CompletableFuture<Boolean>> compiling = new ConcurrentHashMap<>();
    private long clock;

    public Executables(int capacity) {
        this.capacity = capacity;
    }

    /** The variant's executable with a reference for the caller, or null if it must be compiled. */
    public @Nullable Executable find(Variant variant) {
        Executable executable = ready.get(variant);
        if (executable == null || !executable.retain()) {
            return null;
        }
        executable.lastUse = ++clock;
        return executable;
    }

    /** Like {@link #find}, but compiles, or waits for the thread that does. A failure is not remembered. */
    public Executable acquire(Variant variant, Supplier<Executable> compile) {
        while (true) {
            CompletableFuture<Boolean> mine = new CompletableFuture<>();
            try {
                // A full heap may make this throw after it has put the entry in.
                CompletableFuture<Boolean> other = compiling.putIfAbsent(variant, mine);
                if (other == null) {
                    Executable found = find(variant);
                    return found != null ? found : add(variant, compile.get());
                }
                other.join();
            } finally {
                compiling.remove(variant, mine);
                mine.complete(true);
            }
        }
    }

    private Executable add(Variant variant, Executable executable) {
        executable.retain();
        executable.lastUse = ++clock;
        ready.put(variant, executable);
        while (ready.size() > capacity) {
            Variant oldest = null;
            long oldestUse = Long.MAX_VALUE;
            for (var entry : ready.entrySet()) {
                if (entry.getValue().lastUse < oldestUse) {
                    oldest = entry.getKey();
                    oldestUse = entry.getValue().lastUse;
                }
            }
            evict(oldest);
        }
        return executable;
    }

    private void evict(@Nullable Variant variant) {
        Executable evicted = variant == null ? null : ready.remove(variant);
        if (evicted != null) {
            evicted.release();
        }
    }

    public void clear() {
        ready.keySet().forEach(this::evict);
    }
}
