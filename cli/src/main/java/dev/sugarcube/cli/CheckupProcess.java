package dev.sugarcube.cli;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs a {@link Checkup} in a JVM of its own, so that a driver that crashes or hangs is reported and hides nothing else.
 *
 * @param patience how long it may go without a sign of progress
 */
record CheckupProcess(Duration patience) {
    /** Returns whether the checkup found all well. */
    boolean run(String subject, List<String> arguments) throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory("sugarcube-doctor");
        try {
            return run(subject, arguments, Files.createFile(scratch.resolve("progress")));
        } finally {
            try (Stream<Path> files = Files.walk(scratch)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    private boolean run(String subject, List<String> arguments, Path progress)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=240m"));
        // Plain Java is the oracle, so even its hot exceptions must have their messages.
        command.addAll(List.of("-XX:-OmitStackTraceInFastThrow", "-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(Checkup.class.getName(), progress.toString()));
        command.addAll(arguments);
        FileTime seen = Files.getLastModifiedTime(progress);
        Process check = new ProcessBuilder(command).inheritIO().start();
        boolean ended = check.waitFor(patience);
        while (!ended && !Files.getLastModifiedTime(progress).equals(seen)) {
            seen = Files.getLastModifiedTime(progress);
            ended = check.waitFor(patience);
        }
        if (ended && (check.exitValue() == 0 || check.exitValue() == Checkup.FAILED)) {
            return check.exitValue() == 0;
        }
        check.destroyForcibly().waitFor();
        String underWay = Files.readString(progress);
        Checkup.report(
                subject + ": FAILED",
                (ended
                                ? "It ended the JVM with status " + check.exitValue()
                                : "No answer in " + patience.toSeconds() + " s")
                        + (underWay.isEmpty() ? ".\n" : ", during:\n" + underWay.indent(4))
                        + "Fix: update the GPU's driver, or set SUGARCUBE_DEVICE to a device that works.");
        return false;
    }
}
