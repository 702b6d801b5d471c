package dev.sugarcube.runtime.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.testing.CapturedLog;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class DiskCacheTest {
    private static final byte[] VALUE = {1, 2, 3, 4, 5};

    @TempDir
    Path folder;

    private List<Path> files() throws IOException {
        try (var files = Files.list(folder)) {
            return files.toList();
        }
    }

    private void ageAll(Duration by) throws IOException {
        for (Path file : files()) {
            Files.setLastModifiedTime(
                    file,
                    FileTime.from(Files.getLastModifiedTime(file).toInstant().minus(by)));
        }
    }

    @Test
    void anyTextIsAKeyAndEntriesOutliveTheInstance() throws IOException {
        var keys = List.of("", "../up", "a/b\0", "x".repeat(100_000), "\uD800", "\uD801");
        for (int i = 0; i < keys.size(); i++) {
            assertThat(new DiskCache(folder).get(keys.get(i))).isNull();
            new DiskCache(folder).put(keys.get(i), new byte[i]);
        }
        for (int i = 0; i < keys.size(); i++) {
            assertThat(new DiskCache(folder).get(keys.get(i))).isEqualTo(new byte[i]);
        }
        assertThat(files()).hasSameSizeAs(keys);
    }

    @Test
    void damageToAnyByteOrToTheLengthIsAMissUntilRebuilt() throws IOException {
        var cache = new DiskCache(folder);
        cache.put("key", VALUE);
        Path file = files().getFirst();
        byte[] whole = Files.readAllBytes(file);
        for (int i = 0; i < whole.length; i++) {
            byte[] flipped = whole.clone();
            flipped[i] ^= 1;
            for (byte[] damaged :
                    List.of(flipped, Arrays.copyOf(whole, i), Arrays.copyOf(whole, whole.length + 1 + i))) {
                Files.write(file, damaged);
                assertThat(cache.get("key")).isNull();
            }
        }
        cache.put("key", VALUE);
        assertThat(cache.get("key")).isEqualTo(VALUE);
    }

    @Test
    void anotherKeysEntryIsAMiss() throws IOException {
        var cache = new DiskCache(folder);
        cache.put("first", VALUE);
        Path first = files().getFirst();
        cache.put("second", VALUE);
        Path second =
                files().stream().filter(file -> !file.equals(first)).findAny().orElseThrow();
        Files.move(second, first, StandardCopyOption.REPLACE_EXISTING);
        assertThat(cache.get("first")).isNull();
    }

    @Test
    void theLeastRecentlyUsedGoFirstAndTheLimitHolds() throws IOException {
        int limit = 200_000;
        var cache = new DiskCache(folder, limit);
        cache.put("favourite", VALUE);
        for (int i = 0; i < 60; i++) {
            ageAll(Duration.ofMinutes(1));
            assertThat(cache.get("favourite")).isEqualTo(VALUE);
            cache.put("key" + i, new byte[10_000]);
            assertThat(files().stream()
                            .mapToLong(file -> file.toFile().length())
                            .sum())
                    .isLessThanOrEqualTo(limit);
        }
        assertThat(cache.get("key0")).isNull();
        cache.put("huge", new byte[limit]);
        assertThat(cache.get("huge")).isNull();
        assertThat(cache.get("key50")).hasSize(10_000);
    }

    @Test
    void abandonedTemporaryFilesAreSweptAndNothingElse() throws IOException {
        String hash = "a".repeat(64);
        Path abandoned = Files.write(folder.resolve(hash + "-1.sugarcube-tmp"), VALUE);
        var kept = new ArrayList<Path>();
        for (String name : List.of("notes.sugarcube", "notes.sugarcube-tmp", hash, hash + ".sugarcube.bak")) {
            kept.add(Files.write(folder.resolve(name), new byte[100_000]));
        }
        ageAll(Duration.ofDays(1));
        kept.add(Files.write(folder.resolve(hash + "-2.sugarcube-tmp"), VALUE));

        new DiskCache(folder, 50_000).put("key", VALUE);
        assertThat(files()).containsAll(kept).doesNotContain(abandoned);
    }

    @Test
    void anUnusableDirectoryWarnsOnceAndActsAsEmpty() throws IOException {
        Path directory = Files.write(folder.resolve("file"), VALUE).resolve("cache");
        var warnings = new ArrayList<String>();
        var logger = Logger.getLogger("dev.sugarcube");
        logger.setFilter(record -> !warnings.add(record.getMessage()));
        var cache = new DiskCache(directory);
        try {
            cache.put("key", VALUE);
            cache.put("key", VALUE);
            assertThat(cache.get("key")).isNull();
        } finally {
            logger.setFilter(null);
        }
        assertThat(warnings).singleElement().asString().contains(directory.toString(), "Fix: ");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void whatOthersMayHaveWrittenIsAMiss() throws IOException {
        var cache = new DiskCache(folder);
        cache.put("key", VALUE);
        Files.setPosixFilePermissions(files().getFirst(), PosixFilePermissions.fromString("rw-rw-rw-"));
        assertThat(cache.get("key")).isNull();
        cache.put("key", VALUE);
        assertThat(cache.get("key")).isEqualTo(VALUE);

        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        assertThat(cache.get("key")).isNull();
        try (CapturedLog log = CapturedLog.start()) {
            cache.put("other", VALUE);
            assertThat(log.containing("can be changed by every user")).hasSize(1);
        }
        assertThat(files()).hasSize(1);
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void newDirectoriesArePrivate() throws IOException {
        new DiskCache(folder.resolve("a/b")).put("key", VALUE);
        for (String name : List.of("a", "a/b")) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(name))))
                    .isEqualTo("rwx------");
        }
    }

    @Test
    void interruptedVirtualThreadsReadWhatTheyWroteAndStayInterrupted() throws Exception {
        var cache = new DiskCache(folder);
        var tasks = new ArrayList<Callable<Boolean>>();
        for (int i = 0; i < 64; i++) {
            int key = i % Writer.KEYS;
            tasks.add(() -> {
                Thread.currentThread().interrupt();
                cache.put("key" + key, Writer.valueOf(key));
                return Arrays.equals(cache.get("key" + key), Writer.valueOf(key)) && Thread.interrupted();
            });
        }
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (var result : threads.invokeAll(tasks)) {
                assertThat(result.get()).isTrue();
            }
        }
    }

    @Test
    @Timeout(120)
    void writersInOtherProcessesNeverTearAnEntryEvenWhenKilled() throws Exception {
        var writers = new ArrayList<Process>();
        try {
            for (int i = 0; i < 3; i++) {
                writers.add(Writer.start(folder));
            }
            for (Process writer : writers) {
                assertThat(writer.inputReader(UTF_8).readLine()).isEqualTo("ready");
            }
            for (Process writer : writers) {
                for (int i = 0; i < 30; i++) {
                    assertEveryEntryIsWhole();
                }
                assertThat(writer.isAlive()).isTrue();
                writer.destroyForcibly().waitFor();
            }
        } finally {
            writers.forEach(Process::destroyForcibly);
        }
        assertEveryEntryIsWhole();
        ageAll(Duration.ofDays(1));
        new DiskCache(folder).put("key0", VALUE);
        assertThat(files()).hasSize(Writer.KEYS);
    }

    private void assertEveryEntryIsWhole() {
        for (int key = 0; key < Writer.KEYS; key++) {
            assertThat(new DiskCache(folder).get("key" + key)).isEqualTo(Writer.valueOf(key));
        }
    }

    @Test
    void theCompilerVersionFollowsTheBuildAndTheJdk() throws IOException {
        assertThat(DiskCache.compilerVersion()).contains(Runtime.version().toString());
        Path jar = Files.write(Files.createDirectory(folder.resolve("a b")).resolve("app.jar"), VALUE);
        URI nested = URI.create("jar:" + jar.toUri() + "!/lib/sugarcube.jar!/");
        for (URI location : List.of(jar.toUri(), folder.toUri(), nested)) {
            Files.setLastModifiedTime(jar, FileTime.from(Instant.EPOCH));
            String before = DiskCache.Build.versionOf(location.toURL());
            assertThat(DiskCache.Build.versionOf(location.toURL())).isEqualTo(before);
            Files.setLastModifiedTime(jar, FileTime.fromMillis(5000));
            assertThat(DiskCache.Build.versionOf(location.toURL())).isNotEqualTo(before);
        }
        assertThat(DiskCache.Build.versionOf(null)).isNotEqualTo(DiskCache.Build.versionOf(null));
    }

    /** A process that rewrites a few large entries until it is killed, or its parent dies. */
    static final class Writer {
        static final int KEYS = 4;

        private Writer() {}

        static byte[] valueOf(int key) {
            byte[] value = new byte[300_000 + key];
            Arrays.fill(value, (byte) (key + 1));
            return value;
        }

        static Process start(Path folder) throws IOException {
            String java =
                    Path.of(System.getProperty("java.home"), "bin", "java").toString();
            String classPath = System.getProperty("java.class.path");
            return new ProcessBuilder(java, "-cp", classPath, Writer.class.getName(), folder.toString()).start();
        }

        public static void main(String[] args) {
            var cache = new DiskCache(Path.of(args[0]));
            var parent = ProcessHandle.current().parent().orElseThrow();
            for (int i = 0; parent.isAlive(); i++) {
                cache.put("key" + (i % KEYS), valueOf(i % KEYS));
                if (i == KEYS) {
                    System.out.println("ready");
                }
            }
        }
    }
}
