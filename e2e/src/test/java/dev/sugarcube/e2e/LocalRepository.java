package dev.sugarcube.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A local Maven repository that shares this build's downloads through links, but nothing of Sugarcube's. */
final class LocalRepository implements AutoCloseable {
    private static final Path SHARED = Path.of(System.getProperty("localRepository"));

    private final Path folder;
    private final List<Path> links = new ArrayList<>();

    LocalRepository(Path folder) throws IOException {
        this.folder = folder;
        linkAllBut(Path.of("dev"));
        linkAllBut(Path.of("dev/sugarcube"));
    }

    private void linkAllBut(Path own) throws IOException {
        Files.createDirectories(folder.resolve(own).getParent());
        Path parent = SHARED.resolve(own).getParent();
        try (Stream<Path> groups = Files.isDirectory(parent) ? Files.list(parent) : Stream.empty()) {
            for (Path group : groups.filter(path -> !path.endsWith(own)).toList()) {
                links.add(Files.createSymbolicLink(folder.resolve(SHARED.relativize(group)), group));
            }
        }
    }

    String option() {
        return "-Dmaven.repo.local=" + folder;
    }

    /** JUnit warns when it has to clean up a link that leads out of its folder. */
    @Override
    public void close() throws IOException {
        for (Path link : links) {
            Files.delete(link);
        }
    }
}
