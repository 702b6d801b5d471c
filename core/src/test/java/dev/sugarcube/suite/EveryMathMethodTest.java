package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import dev.sugarcube.testing.Toolchain;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Walks the JDK's static methods on numbers by reflection, so that none is missed and a new one is tested too. */
@SoftwareGpus({})
class EveryMathMethodTest {
    /** Methods share a kernel, since a GPU's driver takes a while over even the smallest. */
    private static final int METHODS_PER_KERNEL = 12;

    private static final int CASES_PER_METHOD = 400;
    private static final int MAX_ARITY = 3;

    private static final List<Method> METHODS = Stream.of(
                    Math.class,
                    StrictMath.class,
                    Integer.class,
                    Long.class,
                    Short.class,
                    Byte.class,
                    Float.class,
                    Double.class)
            .flatMap(owner -> Stream.of(owner.getMethods()))
            .filter(method -> Modifier.isStatic(method.getModifiers())
                    && method.getParameterCount() > 0
                    && method.getReturnType().isPrimitive()
                    && Stream.of(method.getParameterTypes()).allMatch(Class::isPrimitive))
            .sorted(Comparator.comparing(Method::getName).thenComparing(Method::toString))
            .toList();

    private static final ClassLoader KERNELS = Toolchain.USUAL.build(Map.of("Calls", source()));

    /** One call with what Java makes of it: a result or an exception. */
    private record Case(int number, List<Object> arguments, Object outcome) {
        Method method() {
            return METHODS.get(number);
        }

        @Override
        public String toString() {
            return method().getDeclaringClass().getSimpleName() + "." + method().getName() + arguments;
        }
    }

    /** Each kernel takes the numbers of its items' methods, and the bits of their arguments and results. */
    private static String source() {
        var source = new StringBuilder("public class Calls {\n");
        for (int first = 0; first < METHODS.size(); first += METHODS_PER_KERNEL) {
            source.append("""
                    public static dev.sugarcube.Kernel1D from%d(int[] methods, long[] in, long[] out) {
                        return i -> out[i] = switch (methods[i]) {
                    %s default -> 0; };
                    }
                    """.formatted(
                    first, numbersFrom(first).mapToObj(EveryMathMethodTest::arm).collect(joining())));
        }
        return source.append('}').toString();
    }

    private static IntStream numbersFrom(int first) {
        return IntStream.range(first, Math.min(METHODS.size(), first + METHODS_PER_KERNEL));
    }

    private static String arm(int number) {
        Method method = METHODS.get(number);
        String arguments = IntStream.range(0, method.getParameterCount())
                .mapToObj(at -> (switch (method.getParameterTypes()[at].getName()) {
                            case "float" -> "Float.intBitsToFloat((int) %s)";
                            case "double" -> "Double.longBitsToDouble(%s)";
                            case String integer -> "(" + integer + ") %s";
                        })
                        .formatted("in[" + MAX_ARITY + " * i + " + at + "]"))
                .collect(joining(", "));
        String call = method.getDeclaringClass().getSimpleName() + "." + method.getName() + "(" + arguments + ")";
        String result = switch (method.getReturnType().getName()) {
            case "float" -> "Float.floatToIntBits(" + call + ")";
            case "double" -> "Double.doubleToLongBits(" + call + ")";
            case "boolean" -> call + " ? 1 : 0";
            default -> call;
        };
        return "case " + number + " -> " + result + ";\n";
    }

    private static long bits(Object value) {
        return switch (value) {
            case Float number -> Float.floatToIntBits(number);
            case Double number -> Double.doubleToLongBits(number);
            case Boolean truth -> truth ? 1 : 0;
            default -> ((Number) value).longValue();
        };
    }

    private static Object argument(Class<?> type, SplittableRandom random) {
        int kind = random.nextInt(3);
        double ordinary =
                kind == 1 ? random.nextInt(-9, 70) : Math.scalb(random.nextDouble(-1, 1), random.nextInt(-8, 34));
        return switch (type.getName()) {
            case "byte" -> (byte) random.nextInt();
            case "short" -> (short) random.nextInt();
            case "int" -> kind == 0 ? pick(EdgeValues.ints(), random) : (Object) (int) ordinary;
            case "long" ->
                kind == 0
                        ? pick(EdgeValues.longs(), random)
                        : (Object) (kind == 1 ? (long) ordinary : random.nextLong() >> random.nextInt(64));
            case "float" -> kind == 0 ? pick(EdgeValues.floats(), random) : (Object) (float) ordinary;
            default -> kind == 0 ? pick(EdgeValues.doubles(), random) : (Object) ordinary;
        };
    }

    private static Object pick(Object array, SplittableRandom random) {
        Object edge = Array.get(array, random.nextInt(Array.getLength(array)));
        // Java lets a NaN's other bits change on the way.
        return edge.equals(Float.NaN) ? (Object) Float.NaN : edge.equals(Double.NaN) ? (Object) Double.NaN : edge;
    }

    private static Stream<Case> casesOf(int number) {
        Method method = METHODS.get(number);
        var random = new SplittableRandom(number);
        return Stream.generate(() -> Stream.of(method.getParameterTypes())
                        .map(type -> argument(type, random))
                        .toList())
                .limit(CASES_PER_METHOD)
                .map(arguments -> new Case(number, arguments, outcome(method, arguments)));
    }

    private static Object outcome(Method method, List<Object> arguments) {
        try {
            return method.invoke(null, arguments.toArray());
        } catch (InvocationTargetException e) {
            return e.getCause();
        } catch (IllegalAccessException e) {
            throw new LinkageError("Cannot call " + method, e);
        }
    }

    private static long[] run(Device device, int first, List<Case> cases) throws ReflectiveOperationException {
        int[] methods = cases.stream().mapToInt(Case::number).toArray();
        long[] in = new long[MAX_ARITY * cases.size()];
        long[] out = new long[cases.size()];
        for (int i = 0; i < cases.size(); i++) {
            for (int at = 0; at < cases.get(i).arguments().size(); at++) {
                in[MAX_ARITY * i + at] = bits(cases.get(i).arguments().get(at));
            }
        }
        Method factory = KERNELS.loadClass("Calls").getMethod("from" + first, int[].class, long[].class, long[].class);
        device.forEach(cases.size(), (Kernel1D) factory.invoke(null, methods, in, out));
        return out;
    }

    /** Where Java lets {@code Math} differ from {@code StrictMath}, a GPU gives the latter's result. */
    private static boolean isRight(Case call, long actual) throws NoSuchMethodException {
        Method method = call.method();
        if (method.getName().equals("floatToFloat16")) {
            // All NaNs count as one value, among halves too.
            return Float.compare(Float.float16ToFloat((short) actual), Float.float16ToFloat((Short) call.outcome()))
                    == 0;
        }
        return actual == bits(call.outcome())
                || (method.getDeclaringClass() == Math.class
                        && actual
                                == bits(outcome(
                                        StrictMath.class.getMethod(method.getName(), method.getParameterTypes()),
                                        call.arguments())));
    }

    @OnEveryDevice
    void eachReturnsOrThrowsAsInJava(Device device) throws ReflectiveOperationException {
        Map<Method, String> wrong = new LinkedHashMap<>();
        for (int number = 0; number < METHODS.size(); number += METHODS_PER_KERNEL) {
            int first = number;
            Map<Boolean, List<Case>> byThrowing = numbersFrom(first)
                    .boxed()
                    .flatMap(EveryMathMethodTest::casesOf)
                    .collect(Collectors.partitioningBy(call -> call.outcome() instanceof Throwable));
            List<Case> returning = byThrowing.get(false);
            assertThat(returning.stream().map(Case::number).distinct())
                    .hasSize((int) numbersFrom(first).count());
            long[] results = run(device, first, returning);
            for (int i = 0; i < results.length; i++) {
                Case call = returning.get(i);
                if (!isRight(call, results[i])) {
                    wrong.putIfAbsent(
                            call.method(),
                            "%s has the bits %x, but Java gives %x, %s"
                                    .formatted(call, results[i], bits(call.outcome()), call.outcome()));
                }
            }
            Set<String> seen = new HashSet<>();
            for (Case call : byThrowing.get(true)) {
                // HotSpot drops the message of a division that has often failed.
                String message = Objects.requireNonNullElse(((Throwable) call.outcome()).getMessage(), "/ by zero");
                String thrown =
                        message.equals("/ by zero") ? "by zero" : call.outcome().toString();
                if (seen.add(call.number() + thrown.replaceAll("[^a-z]", ""))) {
                    assertFault(() -> run(device, first, List.of(call)), thrown);
                }
            }
        }
        assertThat(wrong.values()).isEmpty();
    }

    @Test
    void onlyRandomIsLeftOutAndItIsRefused() {
        assertThat(Stream.of(Math.class, StrictMath.class)
                        .flatMap(owner -> Stream.of(owner.getMethods()))
                        .filter(method -> Modifier.isStatic(method.getModifiers()) && !METHODS.contains(method)))
                .extracting(Method::getName)
                .containsExactly("random", "random");
        double[] out = new double[1];
        assertRefused(() -> KernelCode.of(1, i -> out[i] = Math.random()), "Math.random", "a seed for each item");
        assertRefused(() -> KernelCode.of(1, i -> out[i] = StrictMath.random()), "Math.random", "a seed for each item");
    }
}
