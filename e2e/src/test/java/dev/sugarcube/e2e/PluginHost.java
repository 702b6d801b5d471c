package dev.sugarcube.e2e;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs the user's project as a server would, with neither it nor Sugarcube on the class path. */
final class PluginHost {
    private PluginHost() {}

    public static void main(String[] devices) throws Exception {
        ClassLoader platform = ClassLoader.getPlatformClassLoader();
        try (URLClassLoader libraries = loader(jarsIn("target/dependency"), platform);
                URLClassLoader bundle = loader(List.of(Path.of("target/all.jar")), platform)) {
            WeakReference<ClassLoader> plugin = runAndDrop(libraries, devices);
            run(bundle, devices);
            for (int attempt = 0; attempt < 50 && !plugin.refersTo(null); attempt++) {
                System.gc();
                Thread.sleep(20);
            }
            System.out.println(plugin.refersTo(null) ? "unloaded" : "still loaded");
        }
    }

    private static WeakReference<ClassLoader> runAndDrop(ClassLoader libraries, String[] devices) throws Exception {
        try (URLClassLoader plugin = loader(List.of(Path.of("target/app-1.jar")), libraries)) {
            run(plugin, devices);
            return new WeakReference<>(plugin);
        }
    }

    private static void run(ClassLoader loader, String[] devices) throws ReflectiveOperationException {
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        loader.loadClass("demo.Main").getMethod("main", String[].class).invoke(null, (Object) devices);
        thread.setContextClassLoader(own);
    }

    private static List<Path> jarsIn(String folder) throws IOException {
        try (Stream<Path> jars = Files.list(Path.of(folder))) {
            return jars.toList();
        }
    }

    private static URLClassLoader loader(List<Path> jars, ClassLoader parent) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars) {
            urls.add(jar.toUri().toURL());
        }
        return new URLClassLoader(urls.toArray(URL[]::new), parent);
    }
}
