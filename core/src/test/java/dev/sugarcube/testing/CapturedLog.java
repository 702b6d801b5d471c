package dev.sugarcube.testing;

import dev.sugarcube.Settings;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Takes all that Sugarcube sends to its loggers while this is open. */
public final class CapturedLog implements AutoCloseable {
    private final Logger logger = Logger.getLogger("dev.sugarcube");
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();
    private final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord record) {
            lines.add(record.getLevel().getName().toLowerCase(Locale.ROOT) + ": " + record.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    private CapturedLog() {}

    public static CapturedLog start() {
        CapturedLog log = new CapturedLog();
        log.logger.addHandler(log.handler);
        log.logger.setUseParentHandlers(false);
        return log;
    }

    /** Settings that turn on one topic. */
    public static Settings settings(String topic, String level) {
        return Settings.of().with("log." + topic + ".level", level);
    }

    /** The messages that contain the text, each after its level, as in {@code "info: compiled ..."}. */
    public List<String> containing(String text) {
        return lines.stream().filter(line -> line.contains(text)).toList();
    }

    @Override
    public void close() {
        logger.removeHandler(handler);
        logger.setUseParentHandlers(true);
    }
}
