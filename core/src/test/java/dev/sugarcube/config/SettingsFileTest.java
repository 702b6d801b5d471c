package dev.sugarcube.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.SugarcubeException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
    @TempDir
    Path folder;

    private Path file() {
        return folder.resolve("sugarcube.toml");
    }

    private Config read(String text) throws IOException {
        Files.writeString(file(), text);
        return Fixtures.load(folder, Map.of("config", file().toString()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\uFEFF"})
    void utf8IsReadWithOrWithoutAByteOrderMark(String mark) throws IOException {
        assertThat(read(mark + "device = 'caf\u00e9'\r\n").get(Key.DEVICE)).contains("caf\u00e9");
    }

    @ParameterizedTest
    @CsvSource({"UTF-16, device = 'cpu'", "UTF-16LE, device = 'cpu'", "UTF-32BE, # empty", "ISO-8859-1, # caf\u00e9"})
    void anotherEncodingIsRefusedWithTheFix(String charset, String text) throws IOException {
        Files.writeString(file(), text, Charset.forName(charset));
        assertThatThrownBy(() -> Fixtures.load(folder, Map.of()))
                .isInstanceOf(SugarcubeException.class)
                .hasMessageStartingWith(file() + " is not in UTF-8")
                .hasMessageEndingWith("Fix: save the file as UTF-8.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"# a comment\rbatchSize = 8\r", "strict = true\rbatchSize = 8"})
    void aCarriageReturnAloneEndsNoLine(String text) {
        assertThatThrownBy(() -> read(text))
                .hasMessageEndingWith("Fix: end the lines with LF or CRLF, not with CR alone.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "BatchSize = 8",
                "batch_size = 8",
                "batch-size = ' 8 '",
                "batchSize = \"8\"",
                "batchSize = 8.0",
                "[Sugarcube]\r\nBATCH_SIZE = 8\r\n",
                "sugarcube.batchSize = 8",
                "batchSize = 8\nbatch_size = 8"
            })
    void commonSpellingsAgree(String text) throws IOException {
        assertThat(read(text).get(Key.BATCH_SIZE)).isEqualTo(8);
    }

    @Test
    void valuesIgnoreCase() throws IOException {
        var config = read("scheduling = 'Sequential'\nstrict = 'TRUE'\ncache = 'Off'");
        assertThat(config.get(Key.SCHEDULING)).isEqualTo(Key.Scheduling.SEQUENTIAL);
        assertThat(config.get(Key.STRICT)).isTrue();
        assertThat(config.get(Key.CACHE)).isFalse();
    }

    @Test
    void relativePathsStartAtTheFileAndTakeEitherSlash() throws IOException {
        Files.writeString(file(), "dump = 'out\\kernels'\n[log.memory]\nsink = 'file:logs/memory.log'");
        var config = Fixtures.load(Files.createDirectory(folder.resolve("inner")), Map.of("config", file().toString()));
        assertThat(config.get(Key.DUMP)).contains(folder.resolve("out/kernels"));
        assertThat(config.get(Key.sinkOf(Log.Topic.MEMORY)))
                .isEqualTo(new Sink.File(folder.resolve("logs/memory.log")));
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aDriveLetterIsRefusedWhereThereAreNone() {
        assertThatThrownBy(() -> read("dump = 'C:\\out'")).hasMessageContaining("set it to a path that is valid on");
    }

    @Test
    void twoSpellingsMustAgree() {
        assertThatThrownBy(() -> read("batchSize = 8\n\nbatch_size = 9")).hasMessage("""
                        The setting batch_size (in %s, line 3) contradicts batchSize (in %s, line 1).
                        Fix: remove one of the two.""", file(), file());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            dump = "C:\\Users\\me"     | single quotes
            dump = "out\\temp\\new"    | single quotes
            device = vulkan            | text in quotes
            device: 'vulkan'           | key = value
            device = \u201Ccpu\u201D   | curly quotes
            device\u00A0= 'cpu'        | no-break space
            ; a comment                | start a comment with #
            cache = True # as Python   | true or false in lower case
            strict = false             | remove one of the two
            batchSize = [8]            | cannot be a list
            dump = true                | set it to a path
            dump = ''                  | set it to a path
            config = 'other.toml'      | cannot be set in a file
            log.memory.sink = 'a.log'  | logger, stderr, stdout, or file:
            log.memory.levle = 'full'  | The nearest is log.memory.level
            """)
    void aMistakeIsReportedWithItsLineAndCause(String line, String cause) {
        assertThatThrownBy(() -> read("strict = true\r\n" + line + "\r\n"))
                .isInstanceOf(SugarcubeException.class)
                .hasMessageContainingAll(file() + ", line 2", cause, "\nFix: ");
    }
}
