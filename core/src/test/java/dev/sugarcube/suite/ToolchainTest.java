package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Toolchain;
import dev.sugarcube.testing.Toolchain.Compiler;
import dev.sugarcube.testing.Toolchain.Coverage;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Kernels mean the same whichever compiler, release and coverage tool made their classes. */
class ToolchainTest {
    /** The releases that have a source file among the resources. */
    private static final List<Integer> SOURCES = List.of(8, 17, 21, 25);

    private static final int[] INPUTS = IntStream.range(-12, 36).toArray();
    private static final Map<Toolchain, List<Method>> BUILT = new ConcurrentHashMap<>();

    static Stream<Toolchain> toolchains() {
        Stream<Toolchain> everyRelease = IntStream.rangeClosed(8, Toolchain.LATEST)
                .filter(release -> Breadth.isThorough() || SOURCES.contains(release) || release == 11)
                .mapToObj(release -> new Toolchain(Compiler.JAVAC, release, release % 2 == 1, Coverage.NONE));
        // JaCoCo finds its probes by a method before Java 11, and by a dynamic constant since.
        return Stream.concat(
                everyRelease,
                Stream.of(
                        new Toolchain(Compiler.ECJ, 8, true, Coverage.NONE),
                        new Toolchain(Compiler.ECJ, 11, false, Coverage.AGENT),
                        new Toolchain(Compiler.ECJ, 17, true, Coverage.NONE),
                        new Toolchain(Compiler.ECJ, 21, true, Coverage.OFFLINE),
                        new Toolchain(Compiler.ECJ, 25, false, Coverage.NONE),
                        new Toolchain(Compiler.JAVAC, 8, true, Coverage.OFFLINE),
                        new Toolchain(Compiler.JAVAC, 25, true, Coverage.AGENT),
                        new Toolchain(Compiler.JAVAC, 25, false, Coverage.OFFLINE)));
    }

    /** Only the front end reads bytecode, so one device shows most of what can go wrong. */
    @ParameterizedTest
    @MethodSource("toolchains")
    void givesJavasAnswer(Toolchain toolchain) {
        try (Device device = Sugarcube.open("cpu")) {
            assertKernelsAgree(device, toolchain);
        }
    }

    @OnEveryDevice
    void theLeastUsualBytecodeRunsEverywhere(Device device) {
        assertKernelsAgree(device, new Toolchain(Compiler.ECJ, 21, true, Coverage.OFFLINE));
    }

    private static void assertKernelsAgree(Device device, Toolchain toolchain) {
        List<Method> factories = BUILT.computeIfAbsent(toolchain, ToolchainTest::factories);
        assertThat(factories).hasSizeGreaterThan(7);
        assertAll(factories.stream().map(factory -> () -> {
            if (factory.getName().startsWith("fail")) {
                Kernel1D kernel = kernel(factory, new int[1]);
                Throwable inJava = catchThrowable(() -> kernel.run(3));
                assertFault(() -> device.forEach(INPUTS.length, kernel), inJava.toString());
            } else {
                assertSameAsJava(device, new int[INPUTS.length], out -> kernel(factory, out), INPUTS);
            }
        }));
    }

    private static Kernel1D kernel(Method factory, int[] out) {
        try {
            return (Kernel1D) factory.invoke(null, INPUTS, out);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot call " + factory, e);
        }
    }

    private static List<Method> factories(Toolchain toolchain) {
        try {
            Map<String, String> sources = new TreeMap<>();
            for (int since : SOURCES) {
                if (since <= toolchain.release()) {
                    try (InputStream text = ToolchainTest.class.getResourceAsStream("Since" + since + ".java")) {
                        sources.put("Since" + since, new String(text.readAllBytes(), StandardCharsets.UTF_8));
                    }
                }
            }
            ClassLoader loader = toolchain.build(sources);
            loader.setDefaultAssertionStatus(true);
            List<Method> factories = new ArrayList<>();
            for (String name : sources.keySet()) {
                factories.addAll(List.of(loader.loadClass(name).getDeclaredMethods()));
            }
            factories.removeIf(method -> !Modifier.isPublic(method.getModifiers()));
            return factories;
        } catch (IOException | ClassNotFoundException e) {
            throw new LinkageError("Cannot build with " + toolchain, e);
        }
    }
}
