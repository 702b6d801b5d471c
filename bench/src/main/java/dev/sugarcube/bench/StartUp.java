package dev.sugarcube.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The time from starting a JVM, with no flags, until {@link FirstResult} has printed its checked result. */
final class StartUp implements Benchmark {
    private static final int RUNS = 5;
    private static final double LIMIT_SECONDS = 1.5;

    private record Run(String deviceId, double seconds) {}

    @Override
    public String name() {
        return "start-up";
    }

    @Override
    public Row run(Setup setup) throws IOException, InterruptedException {
        double[] seconds = new double[RUNS];
        String deviceId = "";
        for (int i = 0; i < RUNS; i++) {
            Run run = runChild();
            seconds[i] = run.seconds();
            deviceId = run.deviceId();
        }
        Row row = Row.ofDuration("JVM start to first result, " + deviceId, Timing.median(seconds), LIMIT_SECONDS);
        return setup.gpu().isPresent() ? row : row.withVerdict(Row.NO_GPU);
    }

    private static Run runChild() throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Path errors = Files.createTempFile("sugarcube-start-up", ".log");
        var command = new ProcessBuilder(
                        java, "-cp", System.getProperty("java.class.path"), FirstResult.class.getName())
                .redirectError(errors.toFile());
        // The target is for the device that open() finds by itself.
        command.environment().remove("SUGARCUBE_DEVICE");
        try {
            long start = System.nanoTime();
            Process child = command.start();
            try (BufferedReader output = child.inputReader(UTF_8)) {
                String deviceId = output.readLine();
                double seconds = (System.nanoTime() - start) / 1e9;
                String rest = output.readAllAsString();
                if (child.waitFor() != 0 || deviceId == null || !rest.isEmpty()) {
                    throw new IOException("the child JVM failed:\n" + rest + Files.readString(errors));
                }
                return new Run(deviceId, seconds);
            }
        } finally {
            Files.delete(errors);
        }
    }
}
