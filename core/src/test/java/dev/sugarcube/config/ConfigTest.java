package dev.sugarcube.config;

import static dev.sugarcube.config.Fixtures.load;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.sugarcube.testing.CapturedLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
    @TempDir
    Path folder;

    private Config environment(Map<String, String> variables) {
        return load(folder, Map.of(), Map.of(), variables);
    }

    @Test
    void codeOverridesPropertiesThenEnvironmentThenFileThenDefault() throws IOException {
        assertThat(load(folder, Map.of()).get(Key.BATCH_SIZE)).isEqualTo(32);
        Files.writeString(folder.resolve("sugarcube.toml"), "batchSize = 4\nstreams = 7");
        var code = Map.of("batchSize", "1");
        var properties = Map.of("sugarcube.batchSize", "2");
        var variables = Map.of("SUGARCUBE_BATCH_SIZE", "3");

        assertThat(load(folder, code, properties, variables).get(Key.BATCH_SIZE))
                .isEqualTo(1);
        assertThat(load(folder, code, properties, variables).get(Key.STREAMS)).isEqualTo(7);
        assertThat(load(folder, Map.of(), properties, variables).get(Key.BATCH_SIZE))
                .isEqualTo(2);
        assertThat(environment(variables).get(Key.BATCH_SIZE)).isEqualTo(3);
        assertThat(environment(Map.of()).get(Key.BATCH_SIZE)).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource({"4096, 4096", "512 MiB, 536870912", "1.5GB, 1500000000", "2g, 2147483648", "7 b, 7"})
    void aSizeMayHaveAUnit(String text, long bytes) {
        assertThat(load(folder, Map.of("maxMemory", text)).get(Key.MAX_MEMORY)).hasValue(bytes);
    }

    @Test
    void theNearestFileWinsUnlessOneIsNamed() throws IOException {
        Path inner = Files.createDirectories(folder.resolve("a/b"));
        Files.writeString(folder.resolve("sugarcube.toml"), "batchSize = 1\nstrict = true");
        Files.writeString(folder.resolve("a/sugarcube.toml"), "batchSize = 2");
        Path named = Files.writeString(folder.resolve("other.toml"), "batchSize = 3");

        assertThat(load(inner, Map.of()).get(Key.BATCH_SIZE)).isEqualTo(2);
        assertThat(load(inner, Map.of()).get(Key.STRICT)).isFalse();
        assertThat(environment(Map.of("SUGARCUBE_CONFIG", named.toString())).get(Key.BATCH_SIZE))
                .isEqualTo(3);
    }

    @Test
    void aNamedFileMustExist() {
        Path missing = folder.resolve("missing.toml");
        assertThatThrownBy(() -> environment(Map.of("SUGARCUBE_CONFIG", missing.toString())))
                .hasMessage("""
                        The setting SUGARCUBE_CONFIG (in the environment) names %s, which is not a file.
                        Fix: give the path of a TOML file, or remove the setting.""", missing);
    }

    @Test
    void everyKeyIsFoundUnderItsVariable() {
        assertThat(Key.all())
                .allSatisfy(key ->
                        assertThat(Key.named(Spelling.asVariable(key.name()))).isSameAs(key));
    }

    @Test
    void emptyValuesAndOtherNamespacesAreIgnoredSilently() {
        try (CapturedLog log = CapturedLog.start()) {
            var config = load(
                    folder,
                    Map.of(),
                    Map.of("sugarcube.test.tiles", "1", "sugarcube.build.number", "2"),
                    Map.of("SUGARCUBE_DEVICE", ""));
            assertThat(config.get(Key.DEVICE)).isEmpty();
            assertThat(log.containing("")).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "SUGARCUBE_BACTH_SIZE, SUGARCUBE_BATCH_SIZE",
        "SUGARCUBE_CACHE_DIR, SUGARCUBE_CACHE_DIRECTORY",
        "SUGARCUBE_DEVICES, SUGARCUBE_DEVICE",
        "SUGARCUBE_LOG_MEMORY_LEVL, SUGARCUBE_LOG_MEMORY_LEVEL",
        "SUGARCUBE_VERSION, SUGARCUBE_",
        "SUGARCUBE_SERVICE_PORT, SUGARCUBE_",
        "sugarcube.version, sugarcube.",
        "sugarcube.cache.dir, sugarcube.cacheDirectory",
        "sugarcube.log.compile.level, sugarcube.log.compilation.level"
    })
    void anUnknownVariableOrPropertyIsOneWarningWithTheNearest(String typed, String nearest) {
        var names = Map.of(typed, "1", "sugarcube.streams", "7");
        try (CapturedLog log = CapturedLog.start()) {
            for (int time = 0; time < 2; time++) {
                assertThat(load(folder, Map.of(), names, names).get(Key.STREAMS))
                        .isEqualTo(7);
            }
            assertThat(log.containing(""))
                    .singleElement(STRING)
                    .startsWith("warning: Ignoring the unknown setting " + typed + " (in the ")
                    .contains("The nearest is " + nearest);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "batchSize, 0, a whole number from 1 to 4096",
        "streams, 4097, a whole number from 1 to 4096",
        "streams, 1.024, a whole number from 1 to 4096",
        "strict, maybe, true or false",
        "maxMemory, 0, 'a size above zero, such as 4096, 512 MiB or 1.5 GB'",
        "maxMemory, 2 gigs, 'a size above zero, such as 4096, 512 MiB or 1.5 GB'",
        "poolLayout, paged, sliced or exclusive",
        "log.memory.level, debug, 'off, basic or full'"
    })
    void aBadValueIsReportedWithWhatIsAllowed(String key, String value, String allowed) {
        assertThatThrownBy(() -> load(folder, Map.of(), Map.of("sugarcube." + key, value), Map.of()))
                .hasMessage("""
                        The setting sugarcube.%s (in the system properties) cannot be "%s".
                        Fix: set it to %s.""", key, value, allowed);
    }

    @Test
    void aTildeIsTheHomeFolder() {
        assertThat(load(folder, Map.of("dump", "~/kernels")).get(Key.DUMP))
                .contains(Path.of(System.getProperty("user.home"), "kernels"));
    }

    @Test
    void theCacheIsInThePlatformsUserCacheFolder() {
        String home = folder.toString();
        var chosen = Map.of("XDG_CACHE_HOME", home + "/xdg", "LOCALAPPDATA", home + "/local");
        assertThat(UserFolders.cache("Linux", chosen, home)).isEqualTo(folder.resolve("xdg/sugarcube"));
        assertThat(UserFolders.cache("Windows 11", chosen, home)).isEqualTo(folder.resolve("local/sugarcube"));
        assertThat(UserFolders.cache("Linux", Map.of("XDG_CACHE_HOME", ""), home))
                .isEqualTo(folder.resolve(".cache/sugarcube"));
        assertThat(UserFolders.cache("Mac OS X", Map.of(), home)).isEqualTo(folder.resolve("Library/Caches/sugarcube"));
    }

    @Test
    void theReferenceListsEveryKey() throws IOException {
        String reference = Files.readString(Path.of("../docs/settings.md"));
        assertThat(Key.all())
                .allSatisfy(key -> assertThat(reference)
                        .contains("| `" + key.name().replaceAll("^log\\.\\w+", "log.<topic>") + "` |"));
    }
}
