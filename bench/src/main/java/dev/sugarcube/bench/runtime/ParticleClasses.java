package dev.sugarcube.bench.runtime;

import dev.sugarcube.Kernel1D;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The class files of a kernel of any length, which javac makes from a resource. */
record ParticleClasses(Map<String, byte[]> files) {
    private static final String NAME = "Particles";

    static ParticleClasses ofHundredsOfLines(int hundreds) throws IOException {
        Path folder = Files.createTempDirectory("sugarcube-bench");
        Path source = Files.writeString(folder.resolve(NAME + ".java"), source(hundreds));
        Path library = Path.of(URI.create(Kernel1D.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
        int status = ToolProvider.findFirst("javac")
                .orElseThrow(() -> new IOException("This Java has no javac"))
                .run(System.err, System.err, "-proc:none", "-g", "-cp", library.toString(), source.toString());
        Map<String, byte[]> files = new HashMap<>();
        try (Stream<Path> listing = Files.list(folder)) {
            for (Path file : listing.toList()) {
                files.put(file.getFileName().toString(), Files.readAllBytes(file));
                Files.delete(file);
            }
        }
        Files.delete(folder);
        if (status != 0) {
            throw new IOException("javac rejects " + NAME);
        }
        return new ParticleClasses(files);
    }

    private static String source(int repeats) throws IOException {
        try (InputStream resource = ParticleClasses.class.getResourceAsStream(NAME + ".txt")) {
            String[] parts = new String(resource.readAllBytes(), StandardCharsets.UTF_8).split("// (begin|end)", -1);
            return IntStream.rangeClosed(1, repeats)
                    .mapToObj(number -> parts[1].replace("#", String.valueOf(number + 1)))
                    .collect(Collectors.joining("", parts[0], parts[2]));
        }
    }

    /** The kernel, of classes that have not been loaded before. */
    @SuppressWarnings("unchecked") // The resource declares the class so.
    Kernel1D load(float[] in, float[] out) {
        try {
            Object factory = new Loader(files).loadClass(NAME).getConstructor().newInstance();
            return ((BiFunction<float[], float[], Kernel1D>) factory).apply(in, out);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot load " + NAME, e);
        }
    }

    private static final class Loader extends ClassLoader {
        private final Map<String, byte[]> files;

        Loader(Map<String, byte[]> files) {
            super(ParticleClasses.class.getClassLoader());
            this.files = files;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] file = files.get(name + ".class");
            if (file == null) {
                throw new ClassNotFoundException(name);
            }
            return defineClass(name, file, 0, file.length);
        }

        @Override
        public InputStream getResourceAsStream(String name) {
            byte[] file = files.get(name);
            return file == null ? super.getResourceAsStream(name) : new ByteArrayInputStream(file);
        }
    }
}
