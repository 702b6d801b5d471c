package dev.sugarcube.config;

import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;

/** Loads settings without looking at the properties and environment of the test run. */
final class Fixtures {
    private Fixtures() {}

    static Config load(
            Path folder, Map<String, String> code, Map<String, String> properties, Map<String, String> environment) {
        var system = new Properties();
        system.putAll(properties);
        return Config.load(code, system, environment, folder);
    }

    static Config load(Path folder, Map<String, String> code) {
        return load(folder, code, Map.of(), Map.of());
    }
}
