package dev.sugarcube.testing;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Checked-in compiler output, so that a change to the compiler is reviewed as a diff. {@code
 * -Dsugarcube.test.updateSnapshots=true} rewrites the files.
 */
public final class Snapshots {
    private Snapshots() {}

    /** Compares text with a resource beside the test's class. */
    public static void assertMatches(Class<?> test, String name, String actual) throws IOException {
        if (Boolean.getBoolean("sugarcube.test.updateSnapshots")) {
            Path folder = Path.of("src/test/resources", test.getPackageName().split("\\.", -1));
            Files.writeString(Files.createDirectories(folder).resolve(name), actual);
            return;
        }
        try (InputStream expected = requireNonNull(test.getResourceAsStream(name), name)) {
            assertThat(actual)
                    .as("%s, which -Dsugarcube.test.updateSnapshots=true rewrites", name)
                    .isEqualToNormalizingNewlines(new String(expected.readAllBytes(), StandardCharsets.UTF_8));
        }
    }
}
