package dev.sugarcube.config;

import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where each platform keeps a user's files. */
final class UserFolders {
    private UserFolders() {}

    static Path cache() {
        return cache(System.getProperty("os.name", ""), System.getenv(), System.getProperty("user.home"));
    }

    static Path cache(String system, Map<String, String> environment, @Nullable String userHome) {
        boolean windows = system.startsWith("Windows");
        Path chosen = absolute(environment.get(windows ? "LOCALAPPDATA" : "XDG_CACHE_HOME"));
        if (chosen != null) {
            return chosen.resolve("sugarcube");
        }
        Path home = absolute(userHome);
        if (home == null) {
            // Not the shared temporary folder, where another user could plant compiled code.
            return Path.of(".cache", "sugarcube").toAbsolutePath();
        }
        String folder = windows ? "AppData/Local" : system.startsWith("Mac") ? "Library/Caches" : ".cache";
        return home.resolve(folder).resolve("sugarcube");
    }

    /** Does for a leading {@code ~} what a shell would have done. */
    static String expandHome(String path) {
        boolean inHome = path.equals("~") || path.startsWith("~/") || path.startsWith("~".concat(File.separator));
        return inHome ? System.getProperty("user.home", "~").concat(path.substring(1)) : path;
    }

    private static @Nullable Path absolute(@Nullable String text) {
        try {
            return text != null && Path.of(text).isAbsolute() ? Path.of(text) : null;
        } catch (InvalidPathException unusable) {
            return null;
        }
    }
}
