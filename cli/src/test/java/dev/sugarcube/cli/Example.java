package dev.sugarcube.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A program of {@code examples/}, run in this JVM: one of its own would spend seconds on starting and compiling. */
record Example(String name) {
    private static final String DEVICE = "sugarcube.device";
    private static final ClassLoader CLASSES = loader();

    record Result(int status, String out, String err) {
        Result assertSuccess() {
            assertThat(status).as("status of %s", this).isZero();
            assertThat(err).doesNotContain("WARNING");
            return this;
        }
    }

    /** The build compiles the examples into a folder beside the tests' classes. */
    private static ClassLoader loader() {
        try {
            URI tests = Example.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI();
            URL[] folder = {tests.resolve("../example-classes/").toURL()};
            return new URLClassLoader(folder, Example.class.getClassLoader());
        } catch (URISyntaxException | MalformedURLException e) {
            throw new IllegalStateException(e);
        }
    }

    static Stream<String> devices() {
        return Sugarcube.devices().stream().map(DeviceInfo::id);
    }

    /** What its {@code main} prints. */
    String run(String device, Object... arguments) throws Exception {
        String[] words = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
        Callable<Integer> main = () -> {
            call("main", (Object) words);
            return 0;
        };
        return capture(device, main).assertSuccess().out();
    }

    /** Calls a static method, and throws what that throws. */
    Object call(String methodName, Object... arguments) throws Exception {
        Method method = Stream.of(CLASSES.loadClass(name).getDeclaredMethods())
                .filter(candidate -> candidate.getName().equals(methodName))
                .findFirst()
                .orElseThrow();
        method.setAccessible(true);
        try {
            return method.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    /** The status and output of a program, for which {@code Sugarcube.open()} gives the named device. */
    static Result capture(String device, Callable<Integer> program) throws Exception {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        PrintStream realOut = System.out;
        PrintStream realErr = System.err;
        String realDevice = System.getProperty(DEVICE, "");
        System.setOut(new PrintStream(out, true, UTF_8));
        System.setErr(new PrintStream(err, true, UTF_8));
        System.setProperty(DEVICE, device);
        try {
            return new Result(program.call(), out.toString(UTF_8), err.toString(UTF_8));
        } finally {
            System.setOut(realOut);
            System.setErr(realErr);
            System.setProperty(DEVICE, realDevice);
        }
    }
}
