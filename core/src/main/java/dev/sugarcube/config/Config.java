package dev.sugarcube.config;

import dev.sugarcube.SugarcubeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The value of every setting, from code, system properties, the environment and a file, in that order. Immutable. */
public final class Config {
    private static final String FILE_NAME = "sugarcube.toml";

    /** Settings are read whenever a device opens, but each warning is logged only once. */
    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

    private record Entry(Assignment assignment, Object value) {}

    private final Map<Key<?>, Entry> entries = new HashMap<>();

    private Config() {}

    /**
     * Reads every source afresh.
     *
     * @throws SugarcubeException for a bad value in any of them, even one that is overridden, and for an unknown key in
     *     code or in the file
     */
    public static Config load(Map<String, String> fromCode) {
        return load(
                fromCode, System.getProperties(), System.getenv(), Path.of("").toAbsolutePath());
    }

    static Config load(
            Map<String, String> fromCode, Properties properties, Map<String, String> environment, Path folder) {
        var code = new ArrayList<Assignment>();
        for (var entry : fromCode.entrySet()) {
            code.add(inCode(entry.getKey(), entry.getValue()));
        }
        var propertyValues = new HashMap<String, String>();
        for (String name : properties.stringPropertyNames()) {
            propertyValues.put(name, properties.getProperty(name, ""));
        }
        var config = new Config();
        config.addBelow(code);
        config.addBelow(withPrefix("sugarcube.", propertyValues, Source.Program.PROPERTIES));
        config.addBelow(withPrefix("SUGARCUBE_", environment, Source.Program.ENVIRONMENT));
        config.addBelow(config.readFile(folder));
        return config;
    }

    /**
     * Returns the key that a name given in code stands for.
     *
     * @throws SugarcubeException if there is none, or it does not allow the value
     */
    public static Key<?> check(String name, String value) {
        var assignment = inCode(name, value);
        var _ = assignment.value();
        return assignment.key();
    }

    @SuppressWarnings("unchecked") // A key's value was parsed by that key's type.
    public <T> T get(Key<T> key) {
        Entry entry = entries.get(key);
        return entry == null ? key.defaultValue() : (T) entry.value();
    }

    /** An exception for a value that proves unusable, which names the setting as the user wrote it, and where. */
    public SugarcubeException problem(Key<?> key, String problem, String fix) {
        Entry entry = entries.get(key);
        return entry == null
                ? new SugarcubeException("The default of the setting " + key + " " + problem + ".\nFix: " + fix + ".")
                : entry.assignment().problem(problem, fix);
    }

    private static Assignment inCode(String name, String value) {
        return new Assignment(name, name, value, Source.Program.CODE);
    }

    private static List<Assignment> withPrefix(String prefix, Map<String, String> values, Source source) {
        var assignments = new ArrayList<Assignment>();
        for (var entry : values.entrySet()) {
            String spelling = entry.getKey();
            if (spelling.regionMatches(true, 0, prefix, 0, prefix.length())) {
                String name = spelling.substring(prefix.length());
                var assignment = new Assignment(spelling, name, entry.getValue(), source);
                if (entry.getValue().isBlank()) {
                    continue;
                }
                if (Key.named(name) != null) {
                    assignments.add(assignment);
                } else if (!name.contains(".") || Spelling.resemblesKey(name)) {
                    // Other tools set names with our prefix too. A further dot marks a namespace of theirs.
                    warnOnce("Ignoring the unknown setting " + assignment.describeUnknown());
                }
            }
        }
        return assignments;
    }

    private static void warnOnce(String message) {
        if (WARNED.add(message)) {
            System.getLogger("dev.sugarcube").log(System.Logger.Level.WARNING, message);
        }
    }

    /** Adds one source, with less priority than those added before. */
    private void addBelow(List<Assignment> source) {
        var seen = new HashMap<Key<?>, Entry>();
        for (var assignment : source) {
            var entry = new Entry(assignment, assignment.value());
            Entry twin = seen.put(assignment.key(), entry);
            if (twin != null && !twin.value().equals(entry.value())) {
                throw assignment.problem("contradicts " + twin.assignment().describe(), "remove one of the two");
            }
            entries.putIfAbsent(assignment.key(), entry);
        }
    }

    private List<Assignment> readFile(Path workingFolder) {
        Path named = get(Key.CONFIG).orElse(null);
        if (named != null) {
            if (!Files.exists(named) || Files.isDirectory(named)) {
                throw problem(
                        Key.CONFIG,
                        "names " + named + ", which is not a file",
                        "give the path of a TOML file, or remove the setting");
            }
            return SettingsFile.read(named);
        }
        for (Path folder = workingFolder; folder != null; folder = folder.getParent()) {
            Path file = folder.resolve(FILE_NAME);
            if (Files.isRegularFile(file) && isOwn(file)) {
                return readFound(file);
            }
        }
        return List.of();
    }

    private static boolean isOwn(Path file) {
        String objection;
        try {
            objection = Ownership.objectionTo(file);
        } catch (IOException e) {
            objection = "has no known owner (" + e + ")";
        }
        if (objection != null) {
            warnOnce("Ignoring " + file + ", which " + objection + ".\nFix: " + howToName(file) + ".");
        }
        return objection == null;
    }

    /** A file in a cloned project is owned by the user, but someone else wrote it, so it gets less trust. */
    private static List<Assignment> readFound(Path file) {
        List<Assignment> assignments = SettingsFile.read(file);
        for (var assignment : assignments) {
            if (assignment.needsTrust()) {
                throw assignment.problem(
                        "needs a file that the config setting names, since a file that was only found may not name"
                                + " code, a cache or an output path, or turn on dryRun",
                        howToName(file) + ", or remove the line");
            }
        }
        return assignments;
    }

    private static String howToName(Path file) {
        return "if you trust the file, set SUGARCUBE_CONFIG or the system property sugarcube.config to " + file;
    }
}
