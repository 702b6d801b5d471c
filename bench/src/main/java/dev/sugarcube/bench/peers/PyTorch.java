package dev.sugarcube.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Times operations of {@code torch_peer.py} with the {@code python3} on the path. PyTorch takes seconds to load, so one
 * process, started on first use, serves them all.
 */
public final class PyTorch implements AutoCloseable {
    private static final int UNAVAILABLE = 3;

    /** The files that make one script. The last has the imports and the loop. */
    private static final List<String> PARTS = List.of("decode", "shapes", "sparse", "peer");

    private final Map<List<Object>, OptionalDouble> measured = new HashMap<>();
    private @Nullable Process python;
    private boolean unavailable;

    /** Empty, with the reason on standard error, where there is no Python, no PyTorch or no CUDA. */
    public OptionalDouble secondsPerLaunch(String operation, int size, Timing timing)
            throws IOException, InterruptedException {
        if (python == null && !unavailable) {
            python = start();
            unavailable = python == null;
        }
        if (python == null) {
            return OptionalDouble.empty();
        }
        BufferedWriter requests = python.outputWriter(UTF_8);
        requests.write(String.format(
                Locale.ROOT,
                "%s %d %d %d %d\n",
                operation,
                size,
                timing.launches(),
                timing.warmUpRounds(),
                timing.rounds()));
        requests.flush();
        String reply = python.inputReader(UTF_8).readLine();
        if (reply == null) {
            Process ended = python;
            python = null;
            throw failure(ended);
        }
        return OptionalDouble.of(Timing.median(
                Arrays.stream(reply.split(" ")).mapToDouble(Double::parseDouble).toArray()));
    }

    /** Like {@link #secondsPerLaunch}, but the rows of all drivers share one measurement. */
    public OptionalDouble onceFor(String operation, int size, Timing timing) throws IOException, InterruptedException {
        List<Object> request = List.of(operation, size, timing);
        OptionalDouble seconds = measured.get(request);
        if (seconds == null) {
            seconds = secondsPerLaunch(operation, size, timing);
            measured.put(request, seconds);
        }
        return seconds;
    }

    /** Like {@link #secondsPerLaunch}, for an operation that takes so many steps in each launch. */
    public OptionalDouble secondsPerStep(String operation, int size, int steps, Timing timing)
            throws IOException, InterruptedException {
        return secondsPerLaunch(operation, size, timing).stream()
                .map(seconds -> seconds / steps)
                .findFirst();
    }

    @Override
    public void close() {
        if (python != null) {
            python.destroy();
            python = null;
        }
    }

    private static @Nullable Process start() throws IOException, InterruptedException {
        StringBuilder source = new StringBuilder();
        for (String part : PARTS) {
            source.append(script("torch_" + part + ".py"));
        }
        var command = new ProcessBuilder("python3", "-u", "-c", source.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        Process started;
        try {
            started = command.start();
        } catch (IOException e) {
            System.err.println("PyTorch is not measured: " + e.getMessage());
            return null;
        }
        String peer = started.inputReader(UTF_8).readLine();
        if (peer != null) {
            System.err.println("The peer is " + peer);
            return started;
        }
        if (started.waitFor() == UNAVAILABLE) {
            return null;
        }
        throw failure(started);
    }

    private static String script(String name) throws IOException {
        try (InputStream script = requireNonNull(PyTorch.class.getResourceAsStream(name))) {
            return new String(script.readAllBytes(), UTF_8);
        }
    }

    private static IOException failure(Process ended) throws InterruptedException {
        return new IOException("torch_peer.py ended with status " + ended.waitFor());
    }
}
