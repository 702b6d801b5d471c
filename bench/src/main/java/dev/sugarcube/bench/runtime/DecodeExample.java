package dev.sugarcube.bench.runtime;

import dev.sugarcube.bench.harness.ChildJvm;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What {@code examples/Decode.java} reports. It checks its own tokens against plain Java, and fails if they differ. */
record DecodeExample(double secondsPerLaunchedToken, double secondsPerReplayedToken) {
    /** The example takes the median of all its rounds, so the first few serve as its warm-up. */
    static final Timing TIMING = new Timing(1, 0, 7);

    private static final Map<List<Object>, DecodeExample> MEASURED = new HashMap<>();

    record Size(String model, int tokens) {
        static Size of(Setup.Sizes sizes) {
            return sizes.areFull() ? new Size("110M", 256) : new Size("1M", 2);
        }
    }

    /** All rows of a device share one run. */
    static DecodeExample on(String device, Size size) throws IOException, InterruptedException {
        List<Object> request = List.of(device, size);
        DecodeExample result = MEASURED.get(request);
        if (result == null) {
            result = run(device, size);
            MEASURED.put(request, result);
        }
        return result;
    }

    private static DecodeExample run(String device, Size size) throws IOException, InterruptedException {
        Path source = Path.of(System.getProperty("project.root", "."), "examples", "Decode.java");
        ProcessBuilder command = ChildJvm.command(
                List.of("--enable-native-access=ALL-UNNAMED", "-Dsugarcube.device=" + device),
                source.toString(),
                size.model(),
                String.valueOf(size.tokens()),
                String.valueOf(TIMING.rounds()));
        List<String> lines = ChildJvm.run(command, 4).lines();
        return new DecodeExample(1 / rate(lines.get(1), "Launched"), 1 / rate(lines.get(2), "Replayed"));
    }

    private static double rate(String line, String label) throws IOException {
        if (!line.matches(label + ": [\\d.]+ tokens a second")) {
            throw new IOException("Decode.java printed \"" + line + "\" in place of its rate when " + label);
        }
        return Double.parseDouble(line.split(" ", -1)[1]);
    }
}
