package dev.sugarcube.config;

import static dev.sugarcube.config.Fixtures.load;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.CapturedLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a settings file may do if nobody named it. */
class FoundFileTest {
    @TempDir
    Path outer;

    private Path folder;
    private Path file;

    @BeforeEach
    void makeFolders() throws IOException {
        Files.writeString(outer.resolve("sugarcube.toml"), "batchSize = 5");
        folder = Files.createDirectory(outer.resolve("inner"));
        file = folder.resolve("sugarcube.toml");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "wgpuLibrary = 'm.so'",
                "testTools = '.'",
                "cache_directory = 'planted'",
                "dump = 'out'",
                "sugarcube.profile = 'notes.txt'",
                "log.memory.sink = 'FILE:.bashrc'",
                "DRY_RUN = 'yes'"
            })
    void codeCachesOutputsAndDryRunsNeedANamedFile(String line) throws IOException {
        Files.writeString(file, "batchSize = 8\n" + line);

        assertThatThrownBy(() -> load(folder, Map.of()))
                .isInstanceOf(SugarcubeException.class)
                .hasMessageContainingAll(file + ", line 2", "needs a file that the config setting names", "\nFix: ");
        assertThat(load(folder, Map.of("config", file.toString())).get(Key.BATCH_SIZE))
                .isEqualTo(8);
    }

    @Test
    void harmlessValuesOfThoseKeysStand() throws IOException {
        Files.writeString(file, "dryRun = false\ncache = false\nlog.memory.sink = 'stderr'");

        assertThat(load(folder, Map.of()).get(Key.CACHE)).isFalse();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void oneThatEveryoneCanChangeIsPassedOver() throws IOException {
        Files.writeString(file, "not even TOML");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw-rw-"));

        assertPassedOver("can be changed by every user");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anotherUsersFileOrLinkIsPassedOverUnlessNamed(boolean isLink) throws IOException {
        assumeTrue(System.getProperty("user.name").equals("root"), "Only root can give a file away.");
        Path written = Files.writeString(isLink ? outer.resolve("mine.toml") : file, "batchSize = 8");
        if (isLink) {
            Files.createSymbolicLink(file, written);
        }
        Files.setAttribute(file, "unix:uid", 65534, LinkOption.NOFOLLOW_LINKS);

        assertPassedOver("belongs to ");
        assertThat(load(folder, Map.of("config", file.toString())).get(Key.BATCH_SIZE))
                .isEqualTo(8);
    }

    private void assertPassedOver(String reason) {
        try (CapturedLog log = CapturedLog.start()) {
            assertThat(load(folder, Map.of()).get(Key.BATCH_SIZE)).isEqualTo(5);
            assertThat(log.containing("warning: Ignoring " + file + ", which " + reason))
                    .hasSize(1);
        }
    }
}
