package dev.sugarcube.testing;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * One version of a small program, for tests of what happens when the JVM runs one and the files hold another.
 *
 * @param kernel the statements of a kernel over {@code i}, which writes {@code out} and may call {@code Helper.of}
 * @param helper the statements of {@code static int of(int x)}
 */
public record Job(String kernel, String helper) {
    public static final List<String> CLASSES = List.of("Job", "Helper");

    private static final int ITEMS = 4;
    private static final Map<Job, Map<String, byte[]>> BUILT = new ConcurrentHashMap<>();

    /** The class files, by their names. */
    public Map<String, byte[]> files() {
        return BUILT.computeIfAbsent(this, Job::build);
    }

    private Map<String, byte[]> build() {
        ClassLoader loader = Toolchain.USUAL.build(Map.of("Job", """
                import dev.sugarcube.*;
                import java.util.function.*;
                public class Job { public static Kernel1D make(int[] out) { return i -> { %s }; } }
                class Helper { static int of(int x) { %s } }
                """.formatted(kernel, helper)));
        Map<String, byte[]> files = new HashMap<>();
        for (String name : CLASSES) {
            try (InputStream file = loader.getResourceAsStream(name + ".class")) {
                files.put(name + ".class", file.readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return files;
    }

    /** Writes over any files that are there, as javac does. */
    public Path writeTo(Path folder) throws IOException {
        Files.createDirectories(folder);
        for (var file : files().entrySet()) {
            Files.write(folder.resolve(file.getKey()), file.getValue());
        }
        return folder;
    }

    public static Path writeJar(Path jar, Map<String, String> attributes, Map<String, byte[]> files)
            throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.forEach(manifest.getMainAttributes()::putValue);
        try (var out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
            for (var file : files.entrySet()) {
                out.putNextEntry(new JarEntry(file.getKey()));
                out.write(file.getValue());
            }
        }
        return jar;
    }

    public static URLClassLoader loaderOf(Path place) throws MalformedURLException {
        return new URLClassLoader(new URL[] {place.toUri().toURL()}, Job.class.getClassLoader());
    }

    /** It looks for classes before its parent does, but asks the parent first for resources. */
    public static URLClassLoader childFirst(Path place, ClassLoader parent) throws MalformedURLException {
        return new URLClassLoader(new URL[] {place.toUri().toURL()}, parent) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                Class<?> loaded = findLoadedClass(name);
                return loaded != null
                        ? loaded
                        : CLASSES.contains(name) ? findClass(name) : super.loadClass(name, resolve);
            }
        };
    }

    /** Loads and runs the classes, without Sugarcube. */
    public static int[] inJava(ClassLoader loader) {
        int[] out = new int[ITEMS];
        Kernel1D kernel = kernelOf(loader, out);
        for (int i = 0; i < ITEMS; i++) {
            kernel.run(i);
        }
        return out;
    }

    public static int[] on(Device device, ClassLoader loader) {
        int[] out = new int[ITEMS];
        device.forEach(ITEMS, kernelOf(loader, out));
        return out;
    }

    public static Kernel1D kernelOf(ClassLoader loader, int[] out) {
        try {
            return (Kernel1D)
                    loader.loadClass("Job").getMethod("make", int[].class).invoke(null, (Object) out);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot make the kernel", e);
        }
    }
}
