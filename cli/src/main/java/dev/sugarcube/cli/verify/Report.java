package dev.sugarcube.cli.verify;

import dev.sugarcube.DeviceInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Prints what a bug report needs: the device, a line for each area, and what differed. */
final class Report {
    private static final int FULL_FAILURES = 5;

    private final Map<Check, String> failures = new ConcurrentHashMap<>();

    Report(DeviceInfo device) {
        System.out.printf(
                """
                %s: %s
                    Kind: %s
                    Driver: %s
                    Features: %s
                    Limits: groups of %d, subgroups of %d, %d bytes of shared memory, arrays of %d bytes

                """,
                device.id(),
                device.name(),
                device.kind(),
                device.driverVersion(),
                device.features(),
                device.maxGroupSize(),
                device.subgroupSize(),
                device.maxSharedBytes(),
                device.maxArrayBytes());
    }

    void fail(Check check, Throwable cause) {
        failures.put(check, cause instanceof AssertionError ? String.valueOf(cause.getMessage()) : cause.toString());
    }

    void printArea(List<Check> checks) {
        List<String> failed =
                checks.stream().filter(failures::containsKey).map(Check::name).toList();
        System.out.printf(
                "    %-24s %4d of %4d agree with Java%n",
                checks.getFirst().area(), checks.size() - failed.size(), checks.size());
        if (!failed.isEmpty()) {
            System.out.println("        FAILED: " + String.join("; ", failed));
        }
    }

    /** Returns whether all is well. */
    boolean finish(DeviceInfo device, long seconds) {
        failures.entrySet().stream()
                .sorted(Comparator.comparingInt(failure -> failure.getValue().length()))
                .limit(FULL_FAILURES)
                .forEach(failure -> System.out.print(
                        "\n" + failure.getKey() + "\n" + failure.getValue().indent(4)));
        System.out.println(
                failures.isEmpty()
                        ? "\n%s: verified in %d s".formatted(device.id(), seconds)
                        : "\n%s: FAILED %d checks\n    Fix: update the GPU's driver. If that does not help, send us this whole report."
                                .formatted(device.id(), failures.size()));
        return failures.isEmpty();
    }
}
