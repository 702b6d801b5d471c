package dev.sugarcube.generator;

import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.ClassPath;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** Kernels compiled in memory by one run of javac. It serves their class files too, for Sugarcube to read. */
final class CompiledBatch extends ClassLoader {
    private final Map<String, ByteArrayOutputStream> classFiles = new HashMap<>();

    CompiledBatch(List<RandomKernel> kernels, Function<RandomKernel, String> source) {
        super(CompiledBatch.class.getClassLoader());
        JavaCompiler javac =
                Objects.requireNonNull(ToolProvider.getSystemJavaCompiler(), "The module jdk.compiler is missing");
        List<JavaFileObject> sources = kernels.stream()
                .map(kernel -> sourceFile(kernel.className(), source.apply(kernel)))
                .toList();
        List<String> options = List.of("-proc:none", "-nowarn", "-classpath", ClassPath.current());
        var log = new StringWriter();
        try (JavaFileManager files =
                new MemoryFiles(javac.getStandardFileManager(null, null, StandardCharsets.UTF_8))) {
            if (!javac.getTask(log, files, null, options, null, sources).call()) {
                throw new AssertionError("The generator wrote invalid Java:\n" + log);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @SuppressWarnings("unchecked") // RandomKernel declares every class so.
    Function<Map<String, Object>, Kernel1D> factory(RandomKernel kernel) {
        try {
            return loadClass(kernel.className())
                    .asSubclass(Function.class)
                    .getConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot load " + kernel.className(), e);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        ByteArrayOutputStream file = classFiles.get(resourceName(name));
        if (file == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, file.toByteArray(), 0, file.size());
    }

    @Override
    public @Nullable InputStream getResourceAsStream(String name) {
        ByteArrayOutputStream file = classFiles.get(name);
        return file == null ? super.getResourceAsStream(name) : new ByteArrayInputStream(file.toByteArray());
    }

    private static String resourceName(String className) {
        return className.replace('.', '/') + ".class";
    }

    private static JavaFileObject sourceFile(String className, String text) {
        return SimpleJavaFileObject.forSource(URI.create("memory:///" + className + ".java"), text);
    }

    private final class MemoryFiles extends ForwardingJavaFileManager<JavaFileManager> {
        MemoryFiles(JavaFileManager standard) {
            super(standard);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                Location location, String className, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:///" + resourceName(className)), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return classFiles.computeIfAbsent(resourceName(className), _ -> new ByteArrayOutputStream());
                }
            };
        }
    }
}
