package dev.sugarcube.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.OptionalDouble;

/** Times an operation of {@code torch_peer.py} with the {@code python3} on the path. */
final class PyTorch {
    private static final int UNAVAILABLE = 3;

    private PyTorch() {}

    /** Empty, with the reason on standard error, where there is no Python, no PyTorch or no CUDA. */
    static OptionalDouble secondsPerLaunch(String operation, int length) throws IOException, InterruptedException {
        var command = new ProcessBuilder("python3", "-", operation).redirectError(ProcessBuilder.Redirect.INHERIT);
        for (int number : new int[] {length, Timing.LAUNCHES, Timing.WARM_UP_ROUNDS, Timing.ROUNDS}) {
            command.command().add(Integer.toString(number));
        }
        Process python;
        try {
            python = command.start();
        } catch (IOException e) {
            System.err.println("PyTorch is not measured: " + e.getMessage());
            return OptionalDouble.empty();
        }
        try (InputStream script = requireNonNull(PyTorch.class.getResourceAsStream("torch_peer.py"));
                OutputStream input = python.getOutputStream()) {
            script.transferTo(input);
        }
        String output = new String(python.getInputStream().readAllBytes(), UTF_8);
        return switch (python.waitFor()) {
            case 0 ->
                OptionalDouble.of(Timing.median(
                        output.lines().mapToDouble(Double::parseDouble).toArray()));
            case UNAVAILABLE -> OptionalDouble.empty();
            default -> throw new IOException("torch_peer.py ended with status " + python.exitValue());
        };
    }
}
