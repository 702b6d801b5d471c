package dev.sugarcube.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The folder that the code of all kernels under test is written to, for validators to take it from. */
final class Dumps {
    static final Path FOLDER = createFolder();

    private Dumps() {}

    static void startCollecting() {
        System.setProperty("sugarcube.dump", FOLDER.toString());
        System.setProperty("sugarcube.dumpFiles", PtxModules.isEnabled() ? "ptx" : "loaded");
    }

    static List<Path> endingIn(String suffix) {
        try (Stream<Path> files = Files.list(FOLDER)) {
            return files.filter(file -> file.toString().endsWith(suffix)).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Only SPIR-V and PTX have validators, and the other files would slow each listing of the folder. */
    static void deleteUnchecked() {
        for (Path file : endingIn("")) {
            if (Stream.of(".spv", ".ptx", ".partial", ".invalid").noneMatch(file.toString()::endsWith)) {
                file.toFile().delete();
            }
        }
    }

    private static Path createFolder() {
        try {
            Path folder = Files.createTempDirectory("sugarcube-dump");
            folder.toFile().deleteOnExit();
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
