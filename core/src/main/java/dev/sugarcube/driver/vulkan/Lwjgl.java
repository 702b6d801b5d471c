package dev.sugarcube.driver.vulkan;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Host;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.lwjgl.system.Configuration;
import org.lwjgl.system.Library;
import org.lwjgl.vulkan.VK;

/** Starts LWJGL, with the settings that it needs here unless the application has chosen its own. */
final class Lwjgl {
    /** NVIDIA's list of extensions overflows the default of 64 KiB. */
    private static final int STACK_KIB = 512;

    private static final Duration LOCK_RETRY = Duration.ofMillis(5);
    private static final int LOCK_ATTEMPTS = 2_000;

    private Lwjgl() {}

    /** Throws a {@link LinkageError} if there is no Vulkan loader. */
    static void start() {
        requireLoader();
        // The default backend uses Unsafe, which the JDK warns about.
        if (Configuration.MEMORY_BACKEND.get() == null) {
            Configuration.MEMORY_BACKEND.set("ffm");
        }
        if (Configuration.STACK_SIZE.get() == null) {
            Configuration.STACK_SIZE.set(STACK_KIB);
        }
        // LWJGL unpacks its library in place, so of two JVMs that start together one can load half a file and crash.
        String user = System.getProperty("user.name", "").replaceAll("\\W", "_");
        Path lock = Path.of(System.getProperty("java.io.tmpdir"), "sugarcube-lwjgl-" + user + ".lock");
        try (FileChannel file = FileChannel.open(
                lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
            for (int attempt = 0; attempt < LOCK_ATTEMPTS && file.tryLock() == null; attempt++) {
                LockSupport.parkNanos(LOCK_RETRY.toNanos());
            }
            load();
        } catch (IOException | OverlappingFileLockException _) {
            // The lock only guards against a rare race, so its lack is no reason to refuse the GPU.
            load();
        }
    }

    /** LWJGL's own library goes first, so that its lack is not blamed on the GPU's driver. */
    private static void load() {
        try {
            Library.initialize();
        } catch (LinkageError e) {
            throw new SugarcubeException(
                    "LWJGL's native library cannot be loaded: " + e.getMessage()
                            + ".\nFix: put the lwjgl natives jar for this platform on the class path. The"
                            + " sugarcube-natives jar has those of Linux, Windows and macOS on x86-64 and Arm64.",
                    e);
        }
        VK.getFunctionProvider();
    }

    /** LWJGL would print a page of advice, which is noise to the many who simply have no GPU. On macOS it has its own. */
    @SuppressWarnings("restricted")
    private static void requireLoader() {
        if (Host.CURRENT.isMac()
                || Configuration.VULKAN_LIBRARY_NAME.get() != null
                || Configuration.LIBRARY_PATH.get() != null) {
            return;
        }
        String loader = Host.CURRENT.isWindows() ? "vulkan-1.dll" : "libvulkan.so.1";
        try {
            SymbolLookup _ = SymbolLookup.libraryLookup(Host.CURRENT.library(loader), Arena.global());
        } catch (IllegalArgumentException _) {
            throw new UnsatisfiedLinkError(loader + " was not found.");
        }
    }
}
