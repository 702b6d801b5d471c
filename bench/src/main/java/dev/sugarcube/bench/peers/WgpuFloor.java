package dev.sugarcube.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs the {@code wgpu_floor} on the path: a C program that times a chain of tiny kernels on wgpu-native directly. */
public final class WgpuFloor {
    private static final Pattern GPU = Pattern.compile("(?m)^(.+) f16=");

    /** Whether the program makes a bind group for each kernel, or has them ready. */
    public enum Mode {
        LAUNCH,
        REPLAY
    }

    private WgpuFloor() {}

    /** Empty, with the reason on standard error, where there is no such program or it runs on another GPU. */
    public static OptionalDouble secondsPerLaunch(Mode mode, String gpuName) throws IOException, InterruptedException {
        Process peer;
        try {
            peer = new ProcessBuilder("wgpu_floor")
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            return notMeasured(String.valueOf(e.getMessage()));
        }
        String output = new String(peer.getInputStream().readAllBytes(), UTF_8);
        if (peer.waitFor() != 0) {
            throw new IOException("wgpu_floor ended with status " + peer.exitValue() + ":\n" + output);
        }
        return parse(output, mode, gpuName);
    }

    static OptionalDouble parse(String output, Mode mode, String gpuName) throws IOException {
        Matcher gpu = GPU.matcher(output);
        Matcher microseconds = Pattern.compile(
                        "batch 32, " + mode.name().toLowerCase(Locale.ROOT) + ": (\\d+\\.\\d+) us/kernel")
                .matcher(output);
        if (!gpu.find() || !microseconds.find()) {
            throw new IOException("wgpu_floor did not print its GPU and its time:\n" + output);
        }
        if (!gpu.group(1).equals(gpuName)) {
            return notMeasured("it runs on " + gpu.group(1) + ", and Sugarcube on " + gpuName);
        }
        return OptionalDouble.of(Double.parseDouble(microseconds.group(1)) / 1e6);
    }

    private static OptionalDouble notMeasured(String reason) {
        System.err.println("wgpu from C is not measured: " + reason);
        return OptionalDouble.empty();
    }
}
