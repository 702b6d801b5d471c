package dev.sugarcube.runtime.cache;

import dev.sugarcube.config.Ownership;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Bytes kept between runs, one file for each key. Threads and processes may share a directory and die at any moment.
 * No method throws: whatever cannot be read back exactly is a miss, and so is what another user may have written.
 *
 * <p>Files are read and written by streams, because a channel fails in a thread that has been interrupted.
 */
public final class DiskCache {
    private static final long DEFAULT_LIMIT = 256L << 20;
    private static final int MAGIC = 0x53554745;
    private static final int FORMAT = 1;
    private static final int HASH_BYTES = 32;
    private static final int HEADER_BYTES = 4 * Integer.BYTES + HASH_BYTES;
    private static final String ENTRY = ".sugarcube";
    private static final String TEMPORARY = ".sugarcube-tmp";

    /** No live writer takes this long, and one that did would only lose its entry. */
    private static final long ABANDONED_MILLIS = 10 * 60 * 1000;

    /** The least that a file costs on disk. Charging it bounds the number of entries too. */
    private static final long BLOCK_BYTES = 4096;

    private final Path directory;
    private final long limit;
    private final AtomicBoolean warned = new AtomicBoolean();

    /** What may be written before the directory is measured again. Guarded by this. */
    private long allowance;

    /** Touches nothing: the directory is made by the first {@link #put}. */
    public DiskCache(Path directory) {
        this(directory, DEFAULT_LIMIT);
    }

    DiskCache(Path directory, long limit) {
        this.directory = directory;
        this.limit = limit;
    }

    /** Text that changes with the build of this library and with the JDK, whose bytecode kernels inline. */
    public static String compilerVersion() {
        return Build.VERSION;
    }

    public byte @Nullable [] get(String key) {
        byte[] hash = hash(key);
        try {
            var file = directory.resolve(nameOf(hash, ENTRY)).toFile();
            if (!file.isFile()
                    || file.length() > limit
                    || Ownership.objectionTo(directory) != null
                    || Ownership.objectionTo(file.toPath()) != null) {
                return null;
            }
            try (var in = new FileInputStream(file)) {
                byte[] header = in.readNBytes(HEADER_BYTES);
                byte[] value = in.readAllBytes();
                if (!Arrays.equals(header, header(hash, value))) {
                    return null;
                }
                // The time is the record of use that processes share. A hit stands even if it cannot be set.
                var _ = file.setLastModified(System.currentTimeMillis());
                return value;
            }
        } catch (IOException | RuntimeException e) {
            return null;
        }
    }

    /** Stores the value, unless it would take more than half of the cache. */
    public void put(String key, byte[] value) {
        long size = (long) HEADER_BYTES + value.length;
        if (size > limit / 2) {
            return;
        }
        try {
            createDirectory();
            String objection = Ownership.objectionTo(directory);
            if (objection != null) {
                throw new IOException("the folder " + objection + ", and entries are code that will run");
            }
            write(hash(key), value);
            charge(size);
        } catch (IOException | RuntimeException e) {
            if (!warned.getAndSet(true)) {
                System.getLogger("dev.sugarcube")
                        .log(
                                System.Logger.Level.WARNING,
                                "Cannot use the cache in " + directory + ", so every run compiles its kernels: " + e
                                        + "\nFix: set cacheDirectory (SUGARCUBE_CACHE_DIRECTORY) to a folder that only you"
                                        + " can write to, or cache (SUGARCUBE_CACHE) to false.");
            }
        }
    }

    private void createDirectory() throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory, permissions("rwx------"));
        }
    }

    private FileAttribute<?>[] permissions(String posix) {
        return directory.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(posix))}
                : new FileAttribute<?>[0];
    }

    private void write(byte[] hash, byte[] value) throws IOException {
        String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
        Path temporary = directory.resolve(nameOf(hash, "-".concat(unique).concat(TEMPORARY)));
        Path entry = directory.resolve(nameOf(hash, ENTRY));
        try {
            // Whatever the umask, an entry that others could change would never be read.
            Files.createFile(temporary, permissions("rw-------"));
            // No fsync: what a power cut tears fails its checksum.
            try (var out = new FileOutputStream(temporary.toFile())) {
                out.write(header(hash, value));
                out.write(value);
            }
            try {
                Files.move(temporary, entry, StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException e) {
                // Windows will not replace a file that someone is reading, and that one is as good as ours.
                if (!Files.isRegularFile(entry)) {
                    throw e;
                }
            }
        } finally {
            var _ = temporary.toFile().delete();
        }
    }

    /** Each scan leaves an eighth of the cache free, so the next is not needed until that much has been written. */
    private synchronized void charge(long size) throws IOException {
        allowance -= Math.max(size, BLOCK_BYTES);
        if (allowance < 0) {
            allowance = limit / 8;
            shrinkTo(limit - allowance);
        }
    }

    private record Stored(Path file, long size, long used) implements Comparable<Stored> {
        @Override
        public int compareTo(Stored other) {
            return Long.compare(used, other.used);
        }
    }

    private void shrinkTo(long target) throws IOException {
        var entries = new ArrayList<Stored>();
        long total = 0;
        try (var files = Files.newDirectoryStream(directory)) {
            for (Path file : files) {
                Stored stored = ownFile(file);
                if (stored == null) {
                    continue;
                }
                if (file.toString().endsWith(ENTRY)) {
                    entries.add(stored);
                    total += stored.size();
                } else if (System.currentTimeMillis() - stored.used() > ABANDONED_MILLIS) {
                    var _ = file.toFile().delete();
                }
            }
        }
        Collections.sort(entries);
        for (int i = 0; i < entries.size() && total > target; i++) {
            Path file = entries.get(i).file();
            if (file.toFile().delete() || Files.notExists(file)) {
                total -= entries.get(i).size();
            }
        }
    }

    /** Returns null for a file that no cache wrote, or that another process has just removed. */
    private static @Nullable Stored ownFile(Path file) {
        String name = file.getFileName().toString();
        int digits = 0;
        while (digits < name.length() && HexFormat.isHexDigit(name.charAt(digits))) {
            digits++;
        }
        String rest = name.substring(digits);
        if (digits != 2 * HASH_BYTES || !(rest.equals(ENTRY) || rest.endsWith(TEMPORARY))) {
            return null;
        }
        try {
            var attributes = Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
            long used = attributes.lastModifiedTime().toMillis();
            return attributes.isRegularFile() ? new Stored(file, Math.max(attributes.size(), BLOCK_BYTES), used) : null;
        } catch (IOException e) {
            return null;
        }
    }

    private static String nameOf(byte[] hash, String suffix) {
        return HexFormat.of().formatHex(hash).concat(suffix);
    }

    private static byte[] header(byte[] hash, byte[] value) {
        var checksum = new CRC32();
        checksum.update(value);
        return ByteBuffer.allocate(HEADER_BYTES)
                .putInt(MAGIC)
                .putInt(FORMAT)
                .put(hash)
                .putInt(value.length)
                .putInt((int) checksum.getValue())
                .array();
    }

    private static byte[] hash(String key) {
        // The chars as they are: a charset would turn all unpaired surrogates into one character.
        byte[] bytes = new byte[2 * key.length()];
        ByteBuffer.wrap(bytes).asCharBuffer().put(key);
        try {
            return MessageDigest.getInstance("SHA-256").digest(bytes);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JDK has SHA-256", e);
        }
    }

    /** Tells builds apart by the sizes and times of their files. */
    static final class Build extends SimpleFileVisitor<Path> {
        private static final String VERSION = versionOf(location());

        private long bytes;
        private long newest;

        private static @Nullable URL location() {
            var source = DiskCache.class.getProtectionDomain().getCodeSource();
            return source == null ? null : source.getLocation();
        }

        static String versionOf(@Nullable URL location) {
            String library = location == null ? null : fingerprint(location);
            // A build that cannot be identified shares entries with no other run.
            return String.join(
                    " ",
                    library == null ? UUID.randomUUID().toString() : library,
                    Runtime.version().toString(),
                    System.getProperty("java.vendor", ""));
        }

        private static @Nullable String fingerprint(URL location) {
            try {
                Path path = pathOf(location).toRealPath();
                var build = new Build();
                Files.walkFileTree(path, build);
                return String.join(
                        " ",
                        String.valueOf(path.getFileName()),
                        Long.toString(build.bytes),
                        Long.toString(build.newest));
            } catch (IOException | URISyntaxException | RuntimeException e) {
                return null;
            }
        }

        private static Path pathOf(URL location) throws URISyntaxException {
            String text = location.toString();
            return switch (location.getProtocol()) {
                case "jrt" -> Path.of(System.getProperty("java.home"), "lib", "modules");
                // A jar inside an application's jar changes only when the outer one does.
                case "jar" -> Path.of(new URI("file:".concat(text.substring(text.indexOf('/'), text.indexOf('!')))));
                default -> Path.of(location.toURI());
            };
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            bytes += attributes.size();
            newest = Math.max(newest, attributes.lastModifiedTime().toMillis());
            return FileVisitResult.CONTINUE;
        }
    }
}
