package dev.sugarcube.config;

import java.nio.file.Path;

/** Where a setting was written. */
sealed interface Source {
    /** Completes "the setting ... in". */
    String describe();

    /** The key as it is best written here. */
    default String spell(Key<?> key) {
        return key.name();
    }

    default Path resolve(String path) {
        return Path.of(path).toAbsolutePath();
    }

    enum Program implements Source {
        CODE,
        PROPERTIES,
        ENVIRONMENT;

        @Override
        public String describe() {
            return switch (this) {
                case CODE -> "code";
                case PROPERTIES -> "the system properties";
                case ENVIRONMENT -> "the environment";
            };
        }

        @Override
        public String spell(Key<?> key) {
            return switch (this) {
                case CODE -> key.name();
                case PROPERTIES -> "sugarcube." + key.name();
                case ENVIRONMENT -> "SUGARCUBE_" + Spelling.asVariable(key.name());
            };
        }
    }

    record Line(Path file, int number) implements Source {
        @Override
        public String describe() {
            return file + ", line " + number;
        }

        @Override
        public Path resolve(String path) {
            // A project's file is shared between platforms, and all of them understand slashes.
            return file.resolveSibling(path.replace('\\', '/'));
        }
    }
}
