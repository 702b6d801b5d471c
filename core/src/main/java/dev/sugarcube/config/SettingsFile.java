package dev.sugarcube.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sugarcube.SugarcubeException;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/**
 * Reads {@code sugarcube.toml}. Only this class touches the TOML parser, so the parser is not loaded unless there is a
 * file.
 */
final class SettingsFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final String BYTE_ORDER_MARK = "\uFEFF";
    private static final String PREFIX = "sugarcube.";
    private static final String BACKSLASH_FIX =
            "in double quotes a backslash starts an escape, so put a Windows path in single quotes: 'C:\\temp'";

    private SettingsFile() {}

    static List<Assignment> read(Path file) {
        String text = readUtf8(file);
        var toml = parse(file, text);
        if (toml.hasErrors()) {
            var error = toml.errors().getFirst();
            throw syntaxError(file, text, error.position().line(), String.valueOf(error.getMessage()));
        }
        var assignments = new ArrayList<Assignment>();
        collect(file, toml, "", assignments);
        return assignments;
    }

    /** Reads from a stream, since the file may be a pipe or a device without an end. */
    private static String readUtf8(Path file) {
        try (var in = new FileInputStream(file.toFile())) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new SugarcubeException(
                        file + " is larger than 1 MiB, so it is no settings file.\nFix: use a TOML file of settings.");
            }
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            // UTF-16 without a byte-order mark decodes too, with a NUL beside each letter.
            if (text.contains("\0")) {
                throw new CharacterCodingException();
            }
            return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new SugarcubeException(
                    file + " is not in UTF-8, which TOML requires. It may be in UTF-16, as Windows PowerShell writes,"
                            + " or in a code page.\nFix: save the file as UTF-8.",
                    e);
        } catch (IOException e) {
            throw new SugarcubeException(
                    "Cannot read the settings file " + e.getMessage() + ".\nFix: make it readable, or remove it.", e);
        }
    }

    private static TomlParseResult parse(Path file, String text) {
        try {
            return Toml.parse(text);
        } catch (AssertionError e) {
            // Under -ea, as in any test run, tomlj trips over a short Unicode escape such as the one in "C:\Users".
            var escape = Pattern.compile("(?m)^[^#'\"\\n]*\"(?:[^\\\\\\n]|\\\\[^uU])*+\\\\[uU]")
                    .matcher(text);
            int number = escape.find()
                    ? (int) text.substring(0, escape.end()).lines().count()
                    : 1;
            throw syntaxError(file, text, number, "Invalid unicode escape sequence");
        }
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
        if (assignment.text().chars().anyMatch(c -> c < ' ')) {
            throw assignment.problem("holds a control character, such as \\t or \\n", BACKSLASH_FIX);
        }
    }

    private static SugarcubeException syntaxError(Path file, String text, int number, String error) {
        String line = text.lines().skip(number - 1L).findFirst().orElse("").strip();
        return new SugarcubeException("%s is not valid TOML: %s\n    %s\nFix: %s."
                .formatted(new Source.Line(file, number).describe(), error, line, fixFor(text, line, error)));
    }

    private static String fixFor(String text, String line, String error) {
        if (text.replace("\r\n", "").contains("\r")) {
            return "end the lines with LF or CRLF, not with CR alone";
        }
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
        if (line.matches("[^#]*= *(True|TRUE|False|FALSE)\\b.*")) {
            return "write true or false in lower case";
        }
        if (line.startsWith("```")) {
            return "remove the Markdown fence";
        }
        if (line.startsWith(";") || line.startsWith("//")) {
            return "start a comment with #";
        }
        return "write key = value, with text in quotes, as in device = \"vulkan\"";
    }
}
