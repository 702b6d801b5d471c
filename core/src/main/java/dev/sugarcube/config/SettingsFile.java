package dev.sugarcube.config;

import dev.sugarcube.SugarcubeException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlTable;

/** Reads {@code sugarcube.toml}. Only this class touches the TOML parser, so without a file that is never loaded. */
final class SettingsFile {
    private static final String PREFIX = "sugarcube.";
    private static final String BACKSLASH_FIX =
            "in double quotes a backslash starts an escape, so put a Windows path in single quotes: 'C:\\temp'";

    private SettingsFile() {}

    static List<Assignment> read(Path file) {
        String text = TextFile.read(file);
        var toml = Toml.parse(text);
        if (toml.hasErrors()) {
            throw syntaxError(file, text, toml.errors().getFirst());
        }
        var assignments = new ArrayList<Assignment>();
        collect(file, toml, "", assignments);
        return assignments;
    }

    private static void collect(Path file, TomlTable table, String prefix, List<Assignment> assignments) {
        for (var entry : table.entrySet()) {
            String spelling = prefix.concat(entry.getKey());
            Object value = entry.getValue();
            if (value instanceof TomlTable inner) {
                collect(file, inner, spelling.concat("."), assignments);
                continue;
            }
            var position = table.inputPositionOf(List.of(entry.getKey()));
            var line = new Source.Line(file, position == null ? 1 : position.line());
            boolean prefixed = spelling.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
            String name = prefixed ? spelling.substring(PREFIX.length()) : spelling;
            var assignment = new Assignment(spelling, name, value.toString(), line);
            check(assignment, value);
            assignments.add(assignment);
        }
    }

    private static void check(Assignment assignment, Object value) {
        Key<?> key = assignment.key();
        if (key == Key.CONFIG) {
            throw assignment.problem(
                    "cannot be set in a file", "use SUGARCUBE_CONFIG or the system property sugarcube.config");
        }
        if (value instanceof TomlArray) {
            throw assignment.badValue("a list");
        }
        // Else "dump = true" would name a folder called true.
        if (value instanceof Boolean && key.type() != ValueType.BOOLEAN) {
            throw assignment.badValue(assignment.text());
        }
        for (char c : assignment.text().toCharArray()) {
            if (c == TextFile.UNDECODABLE) {
                throw assignment.problem("holds bytes that are not UTF-8", "save the file as UTF-8");
            }
            if (c < ' ') {
                throw assignment.problem("holds a control character, such as \\t or \\n", BACKSLASH_FIX);
            }
        }
    }

    private static SugarcubeException syntaxError(Path file, String text, TomlParseError error) {
        int number = error.position().line();
        String line = text.lines().skip(number - 1L).findFirst().orElse("").strip();
        return new SugarcubeException(new Source.Line(file, number).describe() + " is not valid TOML: "
                + error.getMessage() + "\n    " + line + "\nFix: " + fixFor(line, String.valueOf(error.getMessage()))
                + ".");
    }

    private static String fixFor(String line, String error) {
        if (error.contains("previously defined")) {
            return "remove one of the two";
        }
        if (line.matches(".*[\u2018\u2019\u201C\u201D].*")) {
            return "replace the curly quotes with straight ones";
        }
        if (line.matches(".*[\\p{Z}\\p{Cf}&&[^ ]].*")) {
            return "retype the line, which holds a no-break space or another invisible character";
        }
        if (line.matches("[^']*\\\\.*")) {
            return BACKSLASH_FIX;
        }
        if (line.startsWith(";") || line.startsWith("//")) {
            return "start a comment with #";
        }
        return "write key = value, with text in quotes and true or false in lower case, as in device = \"vulkan\"";
    }
}
