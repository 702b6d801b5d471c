package dev.sugarcube.config;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A device's logs, with a level and a sink for each topic. Safe from any thread; writes after closing are dropped. */
public final class Log implements AutoCloseable {
    public enum Topic {
        COMPILATION,
        PROFILING,
        AUTOTUNE,
        MEMORY,
        STREAMS
    }

    /** Each level includes those before it. */
    public enum Level {
        OFF,
        BASIC,
        FULL
    }

    private record Output(Level level, Consumer<String> writer) {}

    private final Map<Topic, Output> outputs = new EnumMap<>(Topic.class);
    private final List<LogFile> files = new ArrayList<>();
    private volatile boolean closed;

    private Log(Config config) {
        for (Topic topic : Topic.values()) {
            Level level = config.get(Key.levelOf(topic));
            if (level != Level.OFF) {
                outputs.put(topic, new Output(level, openSink(config, topic)));
            }
        }
    }

    /**
     * Opens the sinks of the topics that are on.
     *
     * @throws dev.sugarcube.SugarcubeException if a file cannot be opened
     */
    public static Log open(Config config) {
        return new Log(config);
    }

    /**
     * Whether a message of this level would be written. A hot path asks first, to avoid allocating the lambda for
     * {@link #write}.
     */
    public boolean isOn(Topic topic, Level level) {
        Output output = outputs.get(topic);
        return output != null && level != Level.OFF && level.compareTo(output.level()) <= 0 && !closed;
    }

    /** Writes a message, which is made only if it is wanted. */
    public void write(Topic topic, Level level, Supplier<String> message) {
        Output output = outputs.get(topic);
        if (output != null && isOn(topic, level)) {
            output.writer().accept(message.get());
        }
    }

    @Override
    public void close() {
        closed = true;
        for (LogFile file : files) {
            file.close();
        }
    }

    private Consumer<String> openSink(Config config, Topic topic) {
        String tag = "[sugarcube." + Spelling.of(topic) + "] ";
        return switch (config.get(Key.sinkOf(topic))) {
            case Sink.Standard.STDOUT -> message -> System.out.println(tag + message);
            case Sink.Standard.STDERR -> message -> System.err.println(tag + message);
            case Sink.Standard.LOGGER -> {
                var logger = System.getLogger("dev.sugarcube." + Spelling.of(topic));
                yield message -> logger.log(System.Logger.Level.INFO, message);
            }
            case Sink.File(var path) -> {
                try {
                    var file = new LogFile(path);
                    files.add(file);
                    yield message -> file.append(tag + message);
                } catch (IOException e) {
                    close();
                    throw config.problem(
                            Key.sinkOf(topic),
                            "names a file that cannot be opened: " + e.getMessage(),
                            "name a file in a folder that you can write to");
                }
            }
        };
    }
}
