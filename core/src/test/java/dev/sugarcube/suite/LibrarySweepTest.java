package dev.sugarcube.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.ClassPath;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import dev.sugarcube.testing.Toolchain;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs every public static method on primitives of the JDK's numeric classes and of three libraries, and the uses of
 * objects in {@code library-uses.txt}. Each must give plain Java's bits and exceptions, or be refused for a known cause.
 */
@SoftwareGpus("vulkan")
class LibrarySweepTest {
    /** A plain run takes one subject in this many. */
    private static final int STEP = Integer.getInteger("sugarcube.sweep.step", Breadth.isThorough() ? 1 : 60);

    private static final int CASES = 48;
    private static final int MAX_ARITY = 16;

    private static final List<Class<?>> JDK = List.of(
            Math.class,
            StrictMath.class,
            Integer.class,
            Long.class,
            Short.class,
            Byte.class,
            Float.class,
            Double.class,
            Character.class,
            Boolean.class);

    private static final List<Library> LIBRARIES = List.of(
            new Library(
                    "Commons Math", "org.apache.commons.math3.util.FastMath", "org\\.apache\\.commons\\.math3\\..*"),
            new Library("Guava", "com.google.common.math.IntMath", "com\\.google\\.common\\.(math|primitives)\\..*"),
            new Library(
                    "Commons Lang",
                    "org.apache.commons.lang3.CharUtils",
                    "org\\.apache\\.commons\\.lang3\\.(math\\.)?(?!Random)\\w+"));

    /** Their loops run for as long as their arguments are large. */
    private static final Pattern SLOW = Pattern.compile(
            ".*(special\\.|Precision\\.round|inference\\.|[pP]rime|[bB]inomial|[fF]actorial|stirling).*");

    /** What the docs say that a kernel cannot do. */
    private static final List<String> CAUSES = List.of(
            "which needs the JVM",
            "the JDK keeps private",
            "known only as it runs",
            "would race",
            "a String that it builds",
            "deprecated constructor",
            "the limit",
            "operations once its calls and its math are inlined",
            "growing number of objects");

    /** @param member one of its classes, by which its jar is found */
    private record Library(String name, String member, String classes) {}

    /** @param body a method's, whose parameters are {@code a}, {@code b} and so on, and whose result has a primitive type */
    private record Subject(String group, String name, List<Class<?>> parameters, String body) {}

    private static Class<?> load(String name) {
        try {
            return Class.forName(name, false, LibrarySweepTest.class.getClassLoader());
        } catch (ClassNotFoundException _) {
            return abort(name + " is not on the class path");
        }
    }

    private static List<Subject> subjects() throws IOException {
        List<Subject> subjects = new ArrayList<>();
        JDK.forEach(owner -> addMethods(subjects, "JDK", owner));
        for (Library library : LIBRARIES) {
            try (JarFile jar = new JarFile(ClassPath.of(load(library.member())))) {
                jar.stream()
                        .map(entry -> entry.getName().replace('/', '.'))
                        .filter(file -> file.endsWith(".class") && !file.contains("$"))
                        .map(file -> file.substring(0, file.lastIndexOf('.')))
                        .filter(name -> name.matches(library.classes()))
                        .sorted()
                        .forEach(name -> addMethods(subjects, library.name(), load(name)));
            }
        }
        try (InputStream uses = LibrarySweepTest.class.getResourceAsStream("/library-uses.txt")) {
            new String(uses.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .forEach(line -> subjects.add(new Subject(
                            "Uses of objects", line, List.of(int.class, int.class, double.class, double.class), line)));
        }
        return subjects;
    }

    private static void addMethods(List<Subject> subjects, String group, Class<?> owner) {
        Stream.of(Modifier.isPublic(owner.getModifiers()) ? owner.getDeclaredMethods() : new Method[0])
                .filter(method -> Modifier.isPublic(method.getModifiers())
                        && Modifier.isStatic(method.getModifiers())
                        && method.getParameterCount() > 0
                        && method.getReturnType().isPrimitive()
                        && method.getReturnType() != void.class
                        && Stream.of(method.getParameterTypes()).allMatch(Class::isPrimitive))
                .sorted(Comparator.comparing(Method::toString))
                .forEach(method -> {
                    String arguments = IntStream.range(0, method.getParameterCount())
                            .mapToObj(LibrarySweepTest::parameter)
                            .collect(joining(", "));
                    subjects.add(new Subject(
                            group,
                            method.toString(),
                            List.of(method.getParameterTypes()),
                            "return bits(%s.%s(%s));".formatted(owner.getName(), method.getName(), arguments)));
                });
    }

    private static String parameter(int at) {
        return Character.toString('a' + at);
    }

    private static String source(List<Subject> subjects) {
        StringBuilder source = new StringBuilder("""
                import java.time.*; import java.time.temporal.*; import java.util.*; import java.util.stream.*;
                import com.google.common.math.*; import com.google.common.primitives.*;
                import org.apache.commons.math3.complex.*; import org.apache.commons.math3.geometry.euclidean.threed.*;
                public class Sweep {
                    static long bits(long x) { return x; }
                    static long bits(boolean x) { return x ? 1 : 0; }
                    static long bits(float x) { return Float.floatToIntBits(x); }
                    static long bits(double x) { return Double.doubleToLongBits(x); }
                """);
        for (int number = 0; number < subjects.size(); number++) {
            List<Class<?>> types = subjects.get(number).parameters();
            String parameters = IntStream.range(0, types.size())
                    .mapToObj(at -> types.get(at) + " " + parameter(at))
                    .collect(joining(", "));
            String arguments = IntStream.range(0, types.size())
                    .mapToObj(at -> (switch (types.get(at).getName()) {
                                case "float" -> "Float.intBitsToFloat((int) %s)";
                                case "double" -> "Double.longBitsToDouble(%s)";
                                case "boolean" -> "(%s & 1) != 0";
                                case String integer -> "(" + integer + ") %s";
                            })
                            .formatted("in[" + MAX_ARITY + " * i + " + at + "]"))
                    .collect(joining(", "));
            source.append("""
                    static long call%1$d(%2$s) { %3$s }
                    public static dev.sugarcube.Kernel1D kernel%1$d(long[] in, long[] out) {
                        return new dev.sugarcube.Kernel1D() { public void run(int i) { out[i] = call%1$d(%4$s); } };
                    }
                    """.formatted(number, parameters, subjects.get(number).body(), arguments));
        }
        return source.append('}').toString();
    }

    private static long argument(Class<?> type, boolean isSmall, SplittableRandom random) {
        int kind = random.nextInt(isSmall ? 2 : 4);
        if (type == float.class || type == double.class) {
            double[] edges = {
                0, -0.0, 1, -1, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 1e-40, -3e-310
            };
            double value = switch (kind) {
                case 0 -> random.nextDouble(-1, 1);
                case 1 -> random.nextInt(-8, 120) / 4.0;
                case 2 -> Math.scalb(random.nextDouble(-1, 1), random.nextInt(-20, 40));
                default -> edges[random.nextInt(edges.length)];
            };
            return type == float.class ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
        }
        long[] edges = {0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE};
        return switch (kind) {
            case 0 -> random.nextInt(1, 13);
            case 1 -> random.nextInt(-9, 130);
            case 2 -> random.nextLong() >> random.nextInt(64);
            default -> edges[random.nextInt(edges.length)];
        };
    }

    private static Kernel1D kernel(Method factory, long[] in, long[] out) {
        try {
            return (Kernel1D) factory.invoke(null, in, out);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot call " + factory, e);
        }
    }

    /** Returns null if the device does as Java does, and else how it differs. */
    private static String difference(Device device, Subject subject, Method factory, Method strictFactory) {
        SplittableRandom random = new SplittableRandom(subject.name().hashCode());
        boolean isSmall = subject.name().equals(subject.body())
                || SLOW.matcher(subject.name()).matches();
        List<long[]> returning = new ArrayList<>();
        Map<Class<?>, long[]> throwing = new HashMap<>();
        for (int i = 0; i < CASES; i++) {
            long[] arguments = Arrays.copyOf(
                    subject.parameters().stream()
                            .mapToLong(type -> argument(type, isSmall, random))
                            .toArray(),
                    MAX_ARITY);
            if (subject.name().contains("regularizedBeta(double,double,double,double)")) {
                // Plain Java takes 2^31 steps to miss a tolerance that is not positive.
                arguments[3] = Double.doubleToLongBits(1e-9);
            }
            Throwable thrown =
                    catchThrowable(() -> kernel(factory, arguments, new long[1]).run(0));
            if (thrown == null) {
                returning.add(arguments);
            } else {
                throwing.put(thrown.getClass(), arguments);
            }
        }
        long[] in = returning.stream().flatMapToLong(Arrays::stream).toArray();
        long[] expected = new long[returning.size()];
        long[] strict = new long[returning.size()];
        long[] actual = new long[returning.size()];
        device.forEach(actual.length, kernel(factory, in, actual));
        for (int i = 0; i < actual.length; i++) {
            kernel(factory, in, expected).run(i);
            kernel(strictFactory, in, strict).run(i);
            if (actual[i] != expected[i] && actual[i] != strict[i]) {
                return "%x for the bits %s, but Java gives %x"
                        .formatted(
                                actual[i],
                                Arrays.toString(Arrays.copyOf(
                                        returning.get(i), subject.parameters().size())),
                                expected[i]);
            }
        }
        for (var entry : throwing.entrySet()) {
            Throwable thrown = catchThrowable(() -> device.forEach(1, kernel(factory, entry.getValue(), new long[1])));
            if (thrown instanceof KernelCompileException refusal) {
                throw refusal;
            }
            if (!(thrown instanceof KernelFaultException
                    && thrown.getCause() != null
                    && thrown.getCause().getClass() == entry.getKey())) {
                return thrown + ", but Java throws " + entry.getKey().getName();
            }
        }
        return null;
    }

    @OnEveryDevice
    void eachDoesAsInJavaOrIsRefusedForAKnownCause(Device device) throws IOException, ReflectiveOperationException {
        List<Subject> all = subjects();
        List<Subject> chosen = IntStream.range(0, all.size())
                .filter(i -> i % STEP == 0)
                .mapToObj(all::get)
                .toList();
        String source = source(chosen);
        // Where Java lets Math differ from StrictMath, a GPU gives the latter's result.
        String strictSource = source.replace("java.lang.Math.", "StrictMath.").replace("class Sweep", "class Strict");
        Class<?>[] libraries =
                LIBRARIES.stream().map(library -> load(library.member())).toArray(Class<?>[]::new);
        ClassLoader loader = Toolchain.USUAL.build(Map.of("Sweep", source, "Strict", strictSource), libraries);

        Map<String, Integer> table = new TreeMap<>();
        List<String> wrong = new ArrayList<>();
        int refused = 0;
        for (int number = 0; number < chosen.size(); number++) {
            Subject subject = chosen.get(number);
            Method factory = loader.loadClass("Sweep").getMethod("kernel" + number, long[].class, long[].class);
            Method strict = loader.loadClass("Strict").getMethod("kernel" + number, long[].class, long[].class);
            String outcome = "right";
            String fault;
            try {
                fault = difference(device, subject, factory, strict);
            } catch (KernelCompileException refusal) {
                String problem = refusal.getMessage().lines().findFirst().orElseThrow();
                System.out.println(subject.name() + ": " + problem);
                outcome = "refused";
                fault = CAUSES.stream().anyMatch(problem::contains) ? null : problem;
                refused++;
            }
            if (fault != null) {
                wrong.add(subject.name() + ": " + fault);
                System.out.println("WRONG " + wrong.getLast());
            }
            table.merge(subject.group() + ", " + (fault == null ? outcome : "wrong"), 1, Integer::sum);
        }
        System.out.println(device.info().id() + ": " + table);

        assertThat(wrong).isEmpty();
        assertThat(refused)
                .as("refusals among %d", chosen.size())
                .isLessThanOrEqualTo(Math.ceilDiv(3 * chosen.size(), 100));
    }
}
