package dev.sugarcube.compiler.frontend.classfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.testing.Job;
import java.io.IOException;
import java.lang.classfile.ClassModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Without native access the JVM cannot be asked, and only the files tell whether they are what it loaded. */
class ClassFilesTest {
    private static final Job FIRST = new Job("out[i] = 2 * Helper.of(i);", "return x + 100000;");
    private static final Job SECOND = new Job(FIRST.kernel(), "return x - 100000;");

    /** Longer than a tick of a file system's clock. */
    private static final int TICK_MILLISECONDS = 25;

    private static byte[] codeOfHelper(ClassModel file) {
        return ((CodeAttribute) file.methods().getLast().code().orElseThrow()).codeArray();
    }

    private static void assertFinds(Job version, ClassLoader loader) throws ClassNotFoundException {
        assertThat(codeOfHelper(ClassFiles.credible(loader.loadClass("Helper"))))
                .isEqualTo(codeOfHelper(ClassFiles.parse(version.files().get("Helper.class"))));
    }

    private static void assertRefusedTwice(ClassLoader loader, String reason) {
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> ClassFiles.credible(loader.loadClass("Helper")))
                    .hasMessage("The class file of Helper " + reason);
        }
    }

    @Test
    void classesThatAreWrittenAndThenLoadedAreBelieved(@TempDir Path folder) throws Exception {
        for (Job version : new Job[] {FIRST, SECOND, FIRST}) {
            try (URLClassLoader loader = Job.loaderOf(version.writeTo(folder))) {
                assertFinds(version, loader);
            }
        }
    }

    @Test
    void aChildFirstLoaderAndAMultiReleaseJarGiveTheirOwn(@TempDir Path folder) throws Exception {
        Map<String, byte[]> files = new HashMap<>(FIRST.files());
        files.put("META-INF/versions/21/Helper.class", SECOND.files().get("Helper.class"));
        Path jar = Job.writeJar(folder.resolve("job.jar"), Map.of("Multi-Release", "true"), files);
        try (URLClassLoader parent = Job.loaderOf(FIRST.writeTo(folder.resolve("parent")));
                URLClassLoader child = Job.childFirst(jar, parent)) {
            assertFinds(SECOND, child);
        }
    }

    @Test
    void aFileThatIsRebuiltAfterLoadingIsRefused(@TempDir Path folder) throws Exception {
        try (URLClassLoader loader = Job.loaderOf(FIRST.writeTo(folder))) {
            Job.inJava(loader);
            if (!recordsReads(folder)) {
                assertFinds(FIRST, loader);
            }
            Thread.sleep(TICK_MILLISECONDS);
            SECOND.writeTo(folder);
            Thread.sleep(TICK_MILLISECONDS);

            assertRefusedTwice(loader, "has changed since the JVM loaded it");
        }
    }

    private static boolean recordsReads(Path folder) throws IOException {
        Path file = Files.write(folder.resolve("probe"), new byte[1]);
        FileTime never = FileTime.fromMillis(0);
        Files.setAttribute(file, "lastAccessTime", never);
        return Files.readAllBytes(file).length == 1 && !never.equals(Files.getAttribute(file, "lastAccessTime"));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aReplacedJarIsRefusedForTheOldLoaderOnly(@TempDir Path folder) throws Exception {
        Path jar = Job.writeJar(folder.resolve("job.jar"), Map.of(), FIRST.files());
        Path next = Job.writeJar(folder.resolve("next.jar"), Map.of(), SECOND.files());
        try (URLClassLoader old = Job.loaderOf(jar)) {
            Job.inJava(old);
            Files.copy(next, jar, StandardCopyOption.REPLACE_EXISTING);

            assertRefusedTwice(old, "has changed since the JVM loaded it");
            try (URLClassLoader fresh = Job.loaderOf(jar)) {
                assertFinds(SECOND, fresh);
            }
        }
    }

    @Test
    void aFileWithOtherMethodsIsRefused(@TempDir Path folder) throws Exception {
        try (URLClassLoader loader = Job.loaderOf(FIRST.writeTo(folder))) {
            Job.inJava(loader);
            new Job(FIRST.kernel(), "return x; } void added() {").writeTo(folder);
            Thread.sleep(TICK_MILLISECONDS);
            // Another reader hides that the loader has not read the new file.
            assertThat(Files.readAllBytes(folder.resolve("Helper.class"))).isNotEmpty();

            assertRefusedTwice(loader, "is not what the JVM loaded");
        }
    }
}
