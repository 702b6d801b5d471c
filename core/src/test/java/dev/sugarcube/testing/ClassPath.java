package dev.sugarcube.testing;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The class path of the running tests, however they were launched. */
public final class ClassPath {
    private ClassPath() {}

    public static String current() {
        List<String> entries = new ArrayList<>();
        // JUnit's console launcher keeps its --class-path in a class loader, out of the system properties.
        if (ClassPath.class.getClassLoader() instanceof URLClassLoader loader) {
            for (URL url : loader.getURLs()) {
                entries.add(Path.of(URI.create(url.toString())).toString());
            }
        }
        entries.add(System.getProperty("java.class.path", ""));
        entries.add(System.getProperty("jdk.module.path", ""));
        return entries.stream().filter(entry -> !entry.isEmpty()).collect(joining(File.pathSeparator));
    }

    /** Only the folders or jars of some classes, which a compiler opens much sooner than all. */
    public static String of(Class<?>... classes) {
        return Stream.of(classes)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .map(url -> Path.of(URI.create(url.toString())).toString())
                .collect(joining(File.pathSeparator));
    }
}
