package dev.sugarcube.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a class of this module in a JVM of its own. */
public final class ChildJvm {
    public record Output(List<String> lines, double secondsToFirstLine) {}

    private ChildJvm() {}

    public static ProcessBuilder command(List<String> flags, Class<?> main, String... args) {
        return command(flags, main.getName(), args);
    }

    /** The program is the name of a class or of a source file. */
    public static ProcessBuilder command(List<String> flags, String program, String... args) {
        List<String> words = new ArrayList<>();
        words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        words.addAll(flags);
        words.addAll(List.of("-cp", System.getProperty("java.class.path"), program));
        words.addAll(List.of(args));
        return new ProcessBuilder(words);
    }

    /** Throws, with all that the child printed, unless it succeeds and prints exactly so many lines. */
    public static Output run(ProcessBuilder command, int lineCount) throws IOException, InterruptedException {
        Path errors = Files.createTempFile("sugarcube-bench", ".log");
        try {
            long start = System.nanoTime();
            Process child = command.redirectError(errors.toFile()).start();
            try (BufferedReader output = child.inputReader(UTF_8)) {
                String first = output.readLine();
                double seconds = (System.nanoTime() - start) / 1e9;
                String text = first == null ? "" : first + "\n" + output.readAllAsString();
                List<String> lines = text.lines().toList();
                if (child.waitFor() != 0 || lines.size() != lineCount) {
                    throw new IOException("the child JVM failed:\n" + text + Files.readString(errors));
                }
                return new Output(lines, seconds);
            }
        } finally {
            Files.delete(errors);
        }
    }
}
