package dev.sugarcube.compiler.frontend.refusal;

import dev.sugarcube.compiler.ir.source.Site;
import java.security.CodeSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells the user's code from code that the user cannot change. */
public final class Libraries {
    private static final String API = "dev.sugarcube.";

    /**
     * The API's classes that only the host can use. They are given by name because the compiler must not depend on them.
     * All that they call is the runtime, wherever that lies.
     */
    static final Set<String> HOST_API = Set.of(
            "dev.sugarcube.Device",
            "dev.sugarcube.DeviceStream",
            "dev.sugarcube.Graph",
            "dev.sugarcube.Launcher",
            "dev.sugarcube.PersistentScope",
            "dev.sugarcube.PinnedMemory",
            "dev.sugarcube.ProfileWindow",
            "dev.sugarcube.Sugarcube",
            "dev.sugarcube.Tuner");

    private Libraries() {}

    public static boolean isJdk(String className) {
        return className.startsWith("java.") || className.startsWith("jdk.") || className.startsWith("sun.");
    }

    /** Whether a class is one of those, in the JDK or the API, that do in a kernel only what their caller asks. */
    public static boolean actsForCaller(String className) {
        return isJdk(className)
                || className.startsWith("dev.sugarcube.routines.")
                || (className.startsWith(API) && className.indexOf('.', API.length()) < 0);
    }

    /** Whether the code stands in for a method of the JDK. */
    static boolean isSubstitute(Site site) {
        return site.frame().getClassName().startsWith("dev.sugarcube.routines.jdk.");
    }

    private static boolean isKotlin(String className) {
        return className.startsWith("kotlin.");
    }

    /**
     * The frame by which the user's code has entered a dependency, if the site is in one. That is a jar other than the kernel's.
     *
     * @param classes those of the frames, as far as they are known
     */
    static @Nullable Site entryToDependency(Site site, Set<Class<?>> classes) {
        Map<String, String> locations = new HashMap<>();
        for (Class<?> type : classes) {
            CodeSource source = type.getProtectionDomain().getCodeSource();
            locations.put(type.getName(), source == null ? "" : String.valueOf(source.getLocation()));
        }
        String home = site.calls().reversed().stream()
                .map(StackTraceElement::getClassName)
                .filter(name -> !actsForCaller(name) && locations.containsKey(name))
                .filter(name -> !name.startsWith(API)
                        || !locations.getOrDefault(name, "").endsWith(".jar"))
                .map(name -> locations.getOrDefault(name, ""))
                .findFirst()
                .orElse("");
        Site entry = null;
        for (Site frame = site; frame.caller() != null; frame = frame.caller()) {
            String name = frame.frame().getClassName();
            String location = locations.getOrDefault(name, "");
            if (location.endsWith(".jar") && !location.equals(home) && !name.startsWith(API)) {
                entry = frame;
            } else if (!isJdk(name)) {
                break;
            }
        }
        return entry;
    }

    /** The frame by which the user's code has entered the JDK, Kotlin's library or the runtime, if the site is in one. */
    static @Nullable Site entryTo(Site site) {
        Site entry = null;
        boolean isInLibrary = true;
        for (Site frame = site; frame.caller() != null; frame = frame.caller()) {
            String className = frame.frame().getClassName();
            isInLibrary = HOST_API.contains(className)
                    || (isInLibrary && (isJdk(className) || isKotlin(className) || isSubstitute(frame)));
            entry = isInLibrary ? frame : entry;
        }
        return entry;
    }
}
