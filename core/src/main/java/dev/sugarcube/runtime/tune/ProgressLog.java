package dev.sugarcube.runtime.tune;

import dev.sugarcube.config.Log;

/** Says what a search is doing once it has kept its caller waiting, so that it is not taken for a hang. */
final class ProgressLog {
    private static final long QUIET_NANOS = 2_000_000_000L;

    private final TuningRequest request;
    private final Log log;
    private long lastMessage = System.nanoTime();

    ProgressLog(TuningRequest request, Log log) {
        this.request = request;
        this.log = log;
    }

    void step(String step) {
        if (System.nanoTime() - lastMessage < QUIET_NANOS) {
            return;
        }
        lastMessage = System.nanoTime();
        String message = "tuning " + request + ": " + step;
        if (log.isOn(Log.Topic.AUTOTUNE, Log.Level.BASIC)) {
            log.write(Log.Topic.AUTOTUNE, Log.Level.BASIC, () -> message);
        } else {
            System.getLogger("dev.sugarcube.autotune").log(System.Logger.Level.INFO, message);
        }
    }
}
