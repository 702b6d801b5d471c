package dev.sugarcube.config;

import static dev.sugarcube.config.Log.Level.BASIC;
import static dev.sugarcube.config.Log.Level.FULL;
import static dev.sugarcube.config.Log.Level.OFF;
import static dev.sugarcube.config.Log.Topic.MEMORY;
import static dev.sugarcube.config.Log.Topic.STREAMS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogTest {
    @TempDir
    Path folder;

    private Log open(String level, String sink) {
        return Log.open(Fixtures.load(folder, Map.of("log.memory.level", level, "log.memory.sink", sink)));
    }

    @Test
    void onlyWantedMessagesAreMadeAndAppended() throws IOException {
        Path file = Files.writeString(folder.resolve("log"), "earlier\n");
        var log = open("basic", "file:" + file);
        log.write(MEMORY, BASIC, () -> "wanted");
        log.write(MEMORY, FULL, () -> fail("too detailed"));
        log.write(MEMORY, OFF, () -> fail("not a level of messages"));
        log.write(STREAMS, BASIC, () -> fail("another topic"));
        log.close();
        log.write(MEMORY, BASIC, () -> fail("closed"));
        assertThat(Files.readAllLines(file)).containsExactly("earlier", "[sugarcube.memory] wanted");
    }

    @Test
    void aTopicThatIsOffMakesNoFile() {
        try (var log = open("off", "file:" + folder.resolve("log"))) {
            assertThat(log.isOn(MEMORY, BASIC)).isFalse();
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Test
    void interruptedWritersWithTheirOwnDescriptorsKeepLinesWhole() throws IOException {
        Path file = folder.resolve("new/log");
        try (var threads = Executors.newFixedThreadPool(4)) {
            for (int i = 0; i < 4; i++) {
                String line = Integer.toString(i).repeat(20_000);
                threads.execute(() -> {
                    Thread.currentThread().interrupt();
                    try (var log = open("full", "file:" + file)) {
                        for (int j = 0; j < 50; j++) {
                            log.write(MEMORY, BASIC, () -> line);
                        }
                    }
                });
            }
        }
        assertThat(Files.readAllLines(file))
                .hasSize(200)
                .allMatch(line -> line.equals("[sugarcube.memory] "
                        + line.substring(line.length() - 1).repeat(20_000)));
    }

    @Test
    void aFileThatCannotBeOpenedNamesItsSetting() {
        assertThatThrownBy(() -> open("basic", "file:" + folder))
                .hasMessageStartingWith(
                        "The setting log.memory.sink (in code) names a file that cannot be opened: " + folder);
    }

    @Test
    void theDefaultSinkIsTheTopicsLogger() {
        var records = new ArrayList<String>();
        var logger = Logger.getLogger("dev.sugarcube.memory");
        logger.setFilter(record -> !records.add(record.getLevel() + " " + record.getMessage()));
        try (var log = Log.open(Fixtures.load(folder, Map.of("log.memory.level", "full")))) {
            log.write(MEMORY, FULL, () -> "fn main() {}");
        } finally {
            logger.setFilter(null);
        }
        assertThat(records).containsExactly("INFO fn main() {}");
    }

    @Test
    void standardStreamsAreSinks() {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        PrintStream realOut = System.out;
        PrintStream realErr = System.err;
        System.setOut(new PrintStream(out, true, UTF_8));
        System.setErr(new PrintStream(err, true, UTF_8));
        try (var toOut = open("basic", "stdout");
                var toErr = open("basic", "STDERR")) {
            toOut.write(MEMORY, BASIC, () -> "out");
            toErr.write(MEMORY, BASIC, () -> "err");
        } finally {
            System.setOut(realOut);
            System.setErr(realErr);
        }
        assertThat(out.toString(UTF_8).lines()).containsExactly("[sugarcube.memory] out");
        assertThat(err.toString(UTF_8).lines()).containsExactly("[sugarcube.memory] err");
    }
}
