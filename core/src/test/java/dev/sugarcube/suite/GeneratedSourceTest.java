package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.OnEveryDevice;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Kernels as a program would write them, compiled for Java 8 and without debug information. */
class GeneratedSourceTest {
    private static final int[] INPUTS = {-1, 0, 1, 2, 39, 40, 59, 5000};

    private static final Map<String, String> BODIES = Map.of(
            "ladder", repeat(40, "if (x == #) out[i] = # * x; else ") + "out[i] = -1;",
            "fallThrough", "switch (x) {" + repeat(60, "case #: out[i] = 3 * out[i] + #;") + "}",
            "nest", repeat(60, "if (x > #) { x++;") + repeat(60, "x *= 3; }") + "out[i] = x;",
            "longLoop",
                    "for (int k = 0; k < 9; k++) {"
                            + repeat(
                                    30,
                                    "x = 31 * x + #; x ^= x >>> 7; x += x << 3; x ^= k * #; x -= x >> 9; x += in[k & 7]; if (x % 97 == 0) continue;")
                            + "if (x % 5 == 0) break; } out[i] = x;",
            "asserts", "assert x < 5000 : \"x is \" + x; out[i] = 1;");

    @TempDir
    private static Path folder;

    private static String repeat(int times, String code) {
        return IntStream.range(0, times)
                .mapToObj(k -> code.replace("#", String.valueOf(k)))
                .collect(joining());
    }

    @BeforeAll
    static void compile() throws IOException {
        StringBuilder source = new StringBuilder("""
                public class Generated {
                    interface Body extends java.util.function.IntConsumer, java.io.Serializable {}
                """);
        BODIES.forEach((name, body) ->
                source.append("public static Body %s(int[] in, int[] out) { return i -> { int x = in[i]; %s }; }\n"
                        .formatted(name, body)));
        Path file = Files.writeString(folder.resolve("Generated.java"), source.append('}'));

        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "--release", "8", "-g:none", "-Xlint:-options", "-proc:none", file.toString());

        assertThat(status).isZero();
    }

    private static URLClassLoader loader() throws IOException {
        return new URLClassLoader(new URL[] {folder.toUri().toURL()});
    }

    private static Kernel1D kernel(ClassLoader loader, String name, int[] out) {
        try {
            Method factory = loader.loadClass("Generated").getMethod(name, int[].class, int[].class);
            return ((IntConsumer) factory.invoke(null, INPUTS, out))::accept;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot load " + name, e);
        }
    }

    @OnEveryDevice
    void largeKernelsGiveJavasAnswer(Device device) throws IOException {
        try (URLClassLoader loader = loader()) {
            for (String name : List.of("ladder", "fallThrough", "nest", "longLoop")) {
                assertSameAsJava(device, new int[INPUTS.length], out -> kernel(loader, name, out), INPUTS);
            }
        }
    }

    @OnEveryDevice
    void anAssertFailsOnlyWhereAssertionsAreEnabled(Device device) throws IOException {
        try (URLClassLoader enabled = loader();
                URLClassLoader disabled = loader()) {
            enabled.setDefaultAssertionStatus(true);
            disabled.setDefaultAssertionStatus(false);
            Kernel1D failing = kernel(enabled, "asserts", new int[INPUTS.length]);

            assertFault(() -> device.forEach(INPUTS.length, failing), "AssertionError: x is 5000");
            assertSameAsJava(device, new int[INPUTS.length], out -> kernel(disabled, "asserts", out), INPUTS);
        }
    }
}
