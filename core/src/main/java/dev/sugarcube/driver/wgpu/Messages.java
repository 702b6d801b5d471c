package dev.sugarcube.driver.wgpu;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** Reports that wait for the next sync. Only the first are kept, since the rest tend to follow from them. */
final class Messages {
    private static final int MAX_KEPT = 32;

    private final BlockingQueue<String> kept = new ArrayBlockingQueue<>(MAX_KEPT);

    void add(String message) {
        boolean _ = kept.offer(message);
    }

    List<String> take() {
        List<String> taken = new ArrayList<>();
        kept.drainTo(taken);
        return taken;
    }
}
