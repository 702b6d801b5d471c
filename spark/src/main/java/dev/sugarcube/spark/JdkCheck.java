package dev.sugarcube.spark;

import dev.sugarcube.SugarcubeException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;

/**
 * Refuses a JVM on which Spark can write corrupt files. Before 25.0.3, G1 may move an array that native code has pinned
 * (JDK-8377811), as compression codecs do. Sugarcube pins none, but it is the reason that the job runs on JDK 25.
 */
final class JdkCheck {
    private JdkCheck() {}

    static void ofDriver() {
        ofThisJvm("driver");
    }

    static void ofExecutor() {
        ofThisJvm("executor");
    }

    private static void ofThisJvm(String role) {
        List<String> collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .map(GarbageCollectorMXBean::getName)
                .toList();
        check(role, Runtime.version(), collectors);
    }

    static void check(String role, Runtime.Version version, List<String> collectors) {
        boolean isEarly = version.feature() == 25 && version.update() < 3;
        if (isEarly && collectors.stream().anyMatch(name -> name.startsWith("G1"))) {
            throw new SugarcubeException("Spark's " + role + " runs on JDK " + version
                    + ", whose G1 collector can corrupt the data that Spark compresses (JDK-8377811).\n"
                    + "Fix: use JDK 25.0.3 or later, or add -XX:+UseParallelGC to spark." + role
                    + ".extraJavaOptions.");
        }
    }
}
