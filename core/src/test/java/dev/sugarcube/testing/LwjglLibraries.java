package dev.sugarcube.testing;

import dev.sugarcube.Sugarcube;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Supplier;
import org.lwjgl.system.SharedLibrary;

/** Loads the libraries that only tests need. */
final class LwjglLibraries {
    private LwjglLibraries() {}

    /**
     * LWJGL unpacks a library in place, so test JVMs take turns. Vulkan starts first: these libraries bring in the
     * system's libstdc++, which can be too old for the validation layer.
     */
    static synchronized void load(Supplier<SharedLibrary> library) {
        TestDevices.enableChecks();
        var _ = Sugarcube.devices();
        String user = System.getProperty("user.name", "").replaceAll("\\W", "_");
        Path lock = Path.of(System.getProperty("java.io.tmpdir"), "sugarcube-test-libraries-" + user + ".lock");
        try (FileChannel file = FileChannel.open(
                        lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
                FileLock _ = file.lock()) {
            var _ = library.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
