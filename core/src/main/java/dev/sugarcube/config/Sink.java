package dev.sugarcube.config;

import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where a topic's log goes. */
sealed interface Sink {
    enum Standard implements Sink {
        LOGGER,
        STDERR,
        STDOUT
    }

    record File(Path path) implements Sink {}

    ValueType<Sink> TYPE = new ValueType<>() {
        private static final String FILE = "file:";

        @Override
        @Nullable
        Sink parse(String text, Source source) {
            if (text.regionMatches(true, 0, FILE, 0, FILE.length())) {
                String name = text.substring(FILE.length()).strip();
                Path path = name.isEmpty() ? null : ValueType.PATH.parse(name, source);
                return path == null ? null : new File(path);
            }
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "logger" -> Standard.LOGGER;
                case "stderr" -> Standard.STDERR;
                case "stdout" -> Standard.STDOUT;
                default -> null;
            };
        }

        @Override
        String allowed() {
            return "logger, stderr, stdout, or file: and then " + ValueType.PATH.allowed();
        }
    };
}
