package dev.sugarcube.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that threads and processes append whole lines to. */
final class LogFile {
    private final Path path;

    // Not a channel, which an interrupted writer would close for everyone.
    private final FileOutputStream out;
    private boolean closed;
    private boolean warned;

    LogFile(Path path) throws IOException {
        this.path = path;
        Path folder = path.getParent();
        if (folder != null && !Files.exists(folder)) {
            Files.createDirectories(folder);
        }
        out = new FileOutputStream(path.toFile(), true);
    }

    synchronized void append(String line) {
        if (closed) {
            return;
        }
        try {
            // One write in append mode, which the system does not mix with those of other processes.
            out.write((line + System.lineSeparator()).getBytes(UTF_8));
        } catch (IOException e) {
            warnOnce(e);
        }
    }

    synchronized void close() {
        closed = true;
        try {
            out.close();
        } catch (IOException e) {
            warnOnce(e);
        }
    }

    private void warnOnce(IOException e) {
        if (!warned) {
            warned = true;
            System.getLogger("dev.sugarcube")
                    .log(System.Logger.Level.WARNING, "Cannot write the log " + path + ": " + e.getMessage());
        }
    }
}
