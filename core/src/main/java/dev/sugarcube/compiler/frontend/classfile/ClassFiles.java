package dev.sugarcube.compiler.frontend.classfile;

import dev.sugarcube.compiler.frontend.refusal.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the file that a class was loaded from. Reads throw {@link UncheckedIOException}. */
final class ClassFiles {
    @SuppressWarnings("ArrayRecordComponent") // These are never compared.
    private record Found(byte @Nullable [] bytes, boolean hasChanged) {}

    private ClassFiles() {}

    static ClassModel parse(byte[] file) {
        ClassModel model = ClassFile.of().parse(file);
        // Threads share the model, and the JDK publishes its lazy list of bootstrap methods before it has filled it.
        if (model.constantPool().bootstrapMethodCount() > 0) {
            var _ = model.constantPool().bootstrapMethodEntry(0);
        }
        return model;
    }

    /** The loader's resource of the class's name. It may be a parent loader's file, or another version of the class. */
    static byte @Nullable [] served(Class<?> type) {
        try {
            return readAll(type.getResourceAsStream("/" + nameOf(type)));
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /** The most likely file, for a caller that can verify it and does not depend on it. */
    static @Nullable ClassModel likeliest(Class<?> type) {
        try {
            byte[] file = find(type).bytes();
            return file == null ? null : parse(file);
        } catch (IOException | UncheckedIOException | IllegalArgumentException _) {
            return null;
        }
    }

    /** The most likely file, for a caller that cannot verify it. Any sign that it is not the loaded one is a refusal. */
    static ClassModel credible(Class<?> type) {
        Found found;
        try {
            found = find(type);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        ClassModel file = parse(require(type, found.bytes()));
        if (found.hasChanged() || !hasMethodsOf(type, file)) {
            throw new Refusal(
                    "The class file of " + type.getName()
                            + (found.hasChanged()
                                    ? " has changed since the JVM loaded it"
                                    : " is not what the JVM loaded"),
                    "restart the program, or " + askForNativeAccess());
        }
        return file;
    }

    static byte[] require(Class<?> type, byte @Nullable [] file) {
        if (file == null) {
            throw unreadable(type, "its class loader does not provide the class file");
        }
        return file;
    }

    static Refusal unreadable(Class<?> type, String reason) {
        return new Refusal(
                "The bytecode of " + type.getName() + " cannot be read: " + reason,
                "load the class from a folder or a jar, or have its loader serve the .class file as a resource"
                        + (Jvmti.get() == null ? ", or " + askForNativeAccess() : "."));
    }

    private static String askForNativeAccess() {
        Module own = ClassFiles.class.getModule();
        return "start java with --enable-native-access=" + (own.isNamed() ? own.getName() : "ALL-UNNAMED")
                + ", which lets Sugarcube read the code from the JVM.";
    }

    private static String nameOf(Class<?> type) {
        return type.getName().replace('.', '/') + ".class";
    }

    private static Found find(Class<?> type) throws IOException {
        ClassLoader loader = type.getClassLoader();
        URL url = type.getResource("/" + nameOf(type));
        FileHistory history = FileHistory.beforeReading(type, url);
        if (loader == null || type.getModule().isNamed() || loader == ClassLoader.getSystemClassLoader()) {
            return new Found(served(type), history.hasChanged());
        }
        byte[] file = url == null || makesOwnStreams(loader) ? served(type) : read(url);
        // A loader that looks for classes before its parent does may still ask the parent first for resources.
        ClassLoader parent = loader.getParent();
        if (file != null && parent != null && Arrays.equals(file, readAll(parent.getResourceAsStream(nameOf(type))))) {
            URL own = inCodeSource(type);
            if (own != null) {
                history = FileHistory.beforeReading(type, own);
                file = read(own);
            }
        }
        return new Found(file, history.hasChanged());
    }

    private static boolean makesOwnStreams(ClassLoader loader) {
        try {
            Method method = loader.getClass().getMethod("getResourceAsStream", String.class);
            return method.getDeclaringClass() != ClassLoader.class
                    && method.getDeclaringClass() != URLClassLoader.class;
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("Every class loader has that method", e);
        }
    }

    private static @Nullable URL inCodeSource(Class<?> type) throws IOException {
        if (type.getClassLoader() instanceof URLClassLoader loader) {
            return loader.findResource(nameOf(type));
        }
        CodeSource source = type.getProtectionDomain().getCodeSource();
        if (source == null || source.getLocation() == null) {
            return null;
        }
        try (var loader = new URLClassLoader(new URL[] {source.getLocation()}, null)) {
            return loader.findResource(nameOf(type));
        }
    }

    /** The JDK's cache knows a jar by its name, and would give a new loader the jar that an old one had. */
    private static byte @Nullable [] read(URL url) throws IOException {
        URLConnection connection = url.openConnection();
        connection.setUseCaches(false);
        return readAll(connection.getInputStream());
    }

    private static byte @Nullable [] readAll(@Nullable InputStream stream) throws IOException {
        try (stream) {
            return stream == null ? null : stream.readAllBytes();
        }
    }

    /** Whether reflection shows the file's methods, and no others but the synthetic ones that coverage tools add. */
    private static boolean hasMethodsOf(Class<?> type, ClassModel file) {
        Set<String> written = new HashSet<>();
        for (var method : file.methods()) {
            if (!method.methodName().stringValue().startsWith("<")) {
                written.add(JavaMethod.signatureOf(method));
            }
        }
        try {
            for (Method method : type.getDeclaredMethods()) {
                String descriptor = MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                        .descriptorString();
                if (!written.remove(method.getName() + descriptor) && !method.isSynthetic()) {
                    return false;
                }
            }
        } catch (NoClassDefFoundError _) {
            // A method that the kernel never calls may name a class that is missing.
            return true;
        }
        return written.isEmpty();
    }
}
