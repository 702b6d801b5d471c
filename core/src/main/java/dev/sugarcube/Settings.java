package dev.sugarcube;

import dev.sugarcube.config.Config;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Settings for one device, given in code. They override system properties, the environment and {@code sugarcube.toml}.
 *
 * {@snippet :
 * Device gpu = Sugarcube.open("vulkan", Settings.of().with("batchSize", 8));
 * }
 *
 * <p>Instances are immutable, and so safe to share between threads.
 */
public final class Settings {
    private static final Settings NONE = new Settings(Map.of());

    private final Map<String, String> values;

    private Settings(Map<String, String> values) {
        this.values = values;
    }

    /** Returns settings that override nothing. */
    public static Settings of() {
        return NONE;
    }

    /**
     * Returns a copy in which {@code key} has {@code value}, in place of any value that it had.
     *
     * @throws SugarcubeException if there is no such key, or it does not allow the value
     */
    public Settings with(String key, String value) {
        Objects.requireNonNull(key, "key");
        Objects.requireNonNull(value, "value");
        var copy = new TreeMap<>(values);
        copy.put(Config.check(key, value).name(), value);
        return new Settings(Collections.unmodifiableMap(copy));
    }

    /** As {@link #with(String, String)}, for a number. */
    public Settings with(String key, long value) {
        return with(key, Long.toString(value));
    }

    /** As {@link #with(String, String)}, for a boolean. */
    public Settings with(String key, boolean value) {
        return with(key, Boolean.toString(value));
    }

    Map<String, String> values() {
        return values;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Settings settings && values.equals(settings.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    @Override
    public String toString() {
        return "Settings" + values;
    }
}
