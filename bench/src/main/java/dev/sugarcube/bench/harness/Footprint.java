package dev.sugarcube.bench.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;

/** The bytes that a JVM holds: its heap after a collection, and its resident set where the system tells. */
public record Footprint(long heap, OptionalLong resident) {
    private static final Path STATUS = Path.of("/proc/self/status");
    private static final String UNKNOWN = "unknown";

    public static Footprint ofThisJvm() throws IOException {
        Runtime runtime = Runtime.getRuntime();
        runtime.gc();
        long heap = runtime.totalMemory() - runtime.freeMemory();
        return new Footprint(heap, residentBytes());
    }

    /** Reads what {@link #toLine()} wrote. */
    public static Footprint parse(String line) {
        String[] words = line.split(" ", 2);
        return new Footprint(
                Long.parseLong(words[0]),
                words[1].equals(UNKNOWN) ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(words[1])));
    }

    public String toLine() {
        return heap + " " + (resident.isPresent() ? Long.toString(resident.getAsLong()) : UNKNOWN);
    }

    private static OptionalLong residentBytes() throws IOException {
        if (!Files.exists(STATUS)) {
            return OptionalLong.empty();
        }
        return Files.readAllLines(STATUS).stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst();
    }
}
