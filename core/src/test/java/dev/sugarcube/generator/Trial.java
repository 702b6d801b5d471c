package dev.sugarcube.generator;

import static java.util.stream.Collectors.joining;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.testing.PlainJava;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Array;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Compares one random kernel on a device with the same lambda in plain Java.
 *
 * @param leftOut the items whose results may differ
 */
record Trial(RandomKernel kernel, Function<Map<String, Object>, Kernel1D> factory, BitSet leftOut) {
    /** Returns a report that is enough to reproduce the disagreement, if there is one. */
    Optional<String> run(Device device) {
        try {
            compare(device);
            return Optional.empty();
        } catch (RuntimeException | AssertionError failure) {
            var trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            String problem = failure instanceof AssertionError ? failure.getMessage() : trace.toString();
            return Optional.of("On %s, with -Dsugarcube.test.seed=%d -Dsugarcube.test.kernels=1 (%d items):\n%s\n\n%s"
                    .formatted(device.info().id(), kernel.seed(), kernel.items(), problem, numberedSource()));
        }
    }

    private void compare(Device device) {
        // A flushed value could decide whether a hazardous kernel faults, so it stops short of the first.
        int items = kernel.hazardous() && !leftOut.isEmpty() ? leftOut.nextSetBit(0) : kernel.items();
        JavaRun java = JavaRun.of(kernel, factory, items);
        if (java.faults().isEmpty()) {
            compareResults(device, items, java);
            return;
        }
        // The items before the first fault still have results to compare.
        int sound = java.faults().firstKey();
        compareResults(device, sound, JavaRun.of(kernel, factory, sound));
        compareFaults(device, items, java);
    }

    private void compareResults(Device device, int items, JavaRun java) {
        Map<String, Object> actual = kernel.newCaptures();
        device.forEach(items, factory.apply(actual));
        for (Capture capture : kernel.captures()) {
            if (capture instanceof Capture.Scalar) {
                continue;
            }
            Object expected = Objects.requireNonNull(java.captures().get(capture.name()));
            Object found = Objects.requireNonNull(actual.get(capture.name()));
            PlainJava.differences(expected, found)
                    .filter(item -> !leftOut.get(item))
                    .findFirst()
                    .ifPresent(item -> {
                        throw new AssertionError(
                                "After %d items, %s[%d] is %s, but Java gives %s. Before the launch:\n%s"
                                        .formatted(
                                                items,
                                                capture.name(),
                                                item,
                                                PlainJava.show(found, item),
                                                PlainJava.show(expected, item),
                                                capturesAt(item)));
                    });
        }
    }

    private void compareFaults(Device device, int items, JavaRun java) {
        var first = java.faults().firstEntry();
        String inJava = "In Java, item %d throws %s. Before the launch:\n%s"
                .formatted(first.getKey(), first.getValue(), capturesAt(first.getKey()));
        try {
            device.forEach(items, factory.apply(kernel.newCaptures()));
        } catch (KernelFaultException fault) {
            // Items run in any order, so the device may report the fault of any one.
            String message = String.valueOf(fault.getMessage());
            if (java.faults().values().stream().noneMatch(thrown -> message.contains(gist(thrown)))) {
                throw new AssertionError("No item has this fault in Java:\n" + message + "\n" + inJava, fault);
            }
            return;
        }
        throw new AssertionError("The device reports no fault. " + inJava);
    }

    private static String gist(RuntimeException thrown) {
        return switch (thrown) {
            case ArithmeticException _ -> "Division by zero";
            case NullPointerException _ -> "null";
            case ArrayIndexOutOfBoundsException _ -> String.valueOf(thrown.getMessage());
            default -> thrown.getClass().getSimpleName();
        };
    }

    private String capturesAt(int item) {
        return kernel.newCaptures().entrySet().stream()
                .map(capture -> "    " + capture.getKey() + describe(capture.getValue(), item))
                .collect(joining("\n"));
    }

    private static String describe(Object value, int item) {
        if (!value.getClass().isArray()) {
            return " = " + (value instanceof Character character ? (Object) (int) character : value);
        }
        int length = Array.getLength(value);
        return (item < length ? "[" + item + "] = " + PlainJava.show(value, item) + "," : "") + " of length " + length;
    }

    private String numberedSource() {
        List<String> lines = kernel.source().lines().toList();
        return IntStream.range(0, lines.size())
                .mapToObj(at -> "%4d  %s\n".formatted(at + 1, lines.get(at)))
                .collect(joining());
    }
}
