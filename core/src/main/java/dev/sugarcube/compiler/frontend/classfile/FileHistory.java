package dev.sugarcube.compiler.frontend.classfile;

import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells from the file system that a class file or a jar has changed since a loader read it. Java does not say when that
 * was, and a file that is younger than the JVM may well have been written first and loaded then.
 */
record FileHistory(@Nullable Path file, boolean isOnClassPath, boolean isReplaced, Instant changed, Instant accessed) {
    private static final FileHistory UNKNOWN = new FileHistory(null, false, false, Instant.MIN, Instant.MIN);

    /** The class path was in use by then. */
    @SuppressWarnings("TimeInStaticInitializer")
    private static final Instant FIRST_COMPILATION = Instant.now();

    private static final Path OPEN_FILES = Path.of("/proc/self/fd");

    /** Reading a file changes its access time, so the first verdict on each of a loader's files is cached. */
    private static final Map<ClassLoader, Map<Path, FileHistory>> FIRST_LOOKS = new WeakHashMap<>();

    /** Takes the class's resource, if it has one. */
    static FileHistory beforeReading(Class<?> type, @Nullable URL resource) {
        boolean isJar = resource != null && resource.getProtocol().equals("jar");
        // A module's resources come from the open jar that its classes came from.
        if (resource == null || (isJar && type.getModule().isNamed())) {
            return UNKNOWN;
        }
        try {
            URL url =
                    isJar && resource.openConnection() instanceof JarURLConnection jar ? jar.getJarFileURL() : resource;
            return url.getProtocol().equals("file")
                    ? look(type.getClassLoader(), Path.of(url.toURI()), isJar)
                    : UNKNOWN;
        } catch (IOException | URISyntaxException | IllegalArgumentException _) {
            return UNKNOWN;
        }
    }

    private static FileHistory look(@Nullable ClassLoader loader, Path file, boolean isJar) throws IOException {
        boolean isOnClassPath = loader == ClassLoader.getSystemClassLoader();
        // Unlike the time of modification, ctime cannot be set, and shows a move too.
        Instant changed = time(
                file,
                file.getFileSystem().supportedFileAttributeViews().contains("unix")
                        ? "unix:ctime"
                        : "lastModifiedTime");
        synchronized (FIRST_LOOKS) {
            Map<Path, FileHistory> looks = FIRST_LOOKS.computeIfAbsent(loader, _ -> new HashMap<>());
            FileHistory first = looks.get(file);
            if (first != null) {
                // The jars of the class path stay open from our first read on.
                return first.changed.equals(changed) || (isOnClassPath && isJar)
                        ? first
                        : new FileHistory(file, isOnClassPath, true, changed, changed);
            }
            Instant accessed = time(file, "lastAccessTime");
            boolean isReplaced = (isJar && !accessed.isAfter(changed) && isOpenOnlyAsDeleted(file))
                    || (isOnClassPath && isRebuilt(file, isJar, changed));
            first = new FileHistory(file, isOnClassPath, isReplaced, changed, accessed);
            looks.put(file, first);
            return first;
        }
    }

    /** A class file that is new may have been generated for the class path, and loaded after that. */
    private static boolean isRebuilt(Path file, boolean isJar, Instant changed) throws IOException {
        return changed.isAfter(FIRST_COMPILATION)
                && !changed.isAfter(Instant.now())
                && (isJar || time(file, "creationTime").isBefore(FIRST_COMPILATION));
    }

    /** A loader keeps its jars open, and Linux shows that another file has taken the name of one. */
    private static boolean isOpenOnlyAsDeleted(Path jar) throws IOException {
        if (!Files.isDirectory(OPEN_FILES)) {
            return false;
        }
        try (Stream<Path> descriptors = Files.list(OPEN_FILES)) {
            List<String> open = descriptors.map(FileHistory::targetOf).toList();
            String name = jar.toRealPath().toString();
            return open.contains(name + " (deleted)") && !open.contains(name);
        }
    }

    private static String targetOf(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException _) {
            return "closed meanwhile";
        }
    }

    private static Instant time(Path file, String attribute) throws IOException {
        return ((FileTime) Files.getAttribute(file, attribute)).toInstant();
    }

    /** To be asked once the file has been read. */
    boolean hasChanged() throws IOException {
        // The clock ticks slowly, so equal times are those of a new file that was loaded at once, or never.
        boolean seemedUnread = accessed.isBefore(changed) || (isOnClassPath && accessed.equals(changed));
        // If the file system has recorded our read, it would have recorded the loader's.
        return isReplaced
                || (file != null && seemedUnread && time(file, "lastAccessTime").isAfter(changed));
    }
}
