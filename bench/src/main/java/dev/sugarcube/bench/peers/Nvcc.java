package dev.sugarcube.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceInfo;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Times the twins in {@code cuda_peer.cu}, which the {@code nvcc} on the path compiles once, with Java's float rules. */
public final class Nvcc {
    private static final int UNAVAILABLE = 3;
    private static final List<String> FLAGS =
            List.of("-O3", "-arch=native", "-fmad=false", "-prec-div=true", "-prec-sqrt=true", "-ftz=false");

    /** Samples of each output of a twin after one launch, and its median time. */
    public record Result(List<float[]> samples, double secondsPerLaunch) {
        static Result parse(List<String> lines) {
            List<float[]> outputs = new ArrayList<>();
            for (String line : lines.subList(0, lines.size() - 1)) {
                String[] bits = line.split(" ", -1);
                float[] samples = new float[bits.length];
                for (int k = 0; k < samples.length; k++) {
                    samples[k] = Float.intBitsToFloat(Integer.parseInt(bits[k]));
                }
                outputs.add(samples);
            }
            return new Result(
                    outputs,
                    Timing.median(Arrays.stream(lines.getLast().split(" "))
                            .mapToDouble(Double::parseDouble)
                            .toArray()));
        }
    }

    private @Nullable Path program;
    private boolean tried;

    /** Empty, with the reason on standard error, where there is no nvcc, or CUDA's first GPU is not the given one. */
    public Optional<Result> run(String twin, int size, int samples, Timing timing, DeviceInfo gpu)
            throws IOException, InterruptedException {
        if (!gpu.name().contains("NVIDIA")) {
            return notMeasured(gpu + " is not NVIDIA's");
        }
        if (!tried) {
            tried = true;
            program = compile();
        }
        if (program == null) {
            return notMeasured("there is no nvcc on the path");
        }
        List<String> command = new ArrayList<>(List.of(program.toString(), twin));
        IntStream.of(size, timing.launches(), timing.warmUpRounds(), timing.rounds(), samples)
                .forEach(number -> command.add(Integer.toString(number)));
        Process peer = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        List<String> lines = peer.inputReader(UTF_8).readAllLines();
        if (peer.waitFor() == UNAVAILABLE) {
            return notMeasured("CUDA finds no GPU");
        }
        if (peer.exitValue() != 0) {
            throw new IOException("cuda_peer ended with status " + peer.exitValue());
        }
        return lines.getFirst().equals(gpu.name())
                ? Optional.of(Result.parse(lines.subList(1, lines.size())))
                : notMeasured("it runs on " + lines.getFirst() + ", and Sugarcube on " + gpu.name());
    }

    private static @Nullable Path compile() throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("sugarcube-cuda");
        Path source = folder.resolve("cuda_peer.cu");
        Path program = folder.resolve("cuda_peer.exe");
        List.of(folder, source, program).forEach(path -> path.toFile().deleteOnExit());
        try (InputStream text = requireNonNull(Nvcc.class.getResourceAsStream("cuda_peer.cu"))) {
            Files.copy(text, source);
        }
        List<String> command = new ArrayList<>(List.of("nvcc", "-o", program.toString(), source.toString()));
        command.addAll(FLAGS);
        Process nvcc;
        try {
            nvcc = new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException notInstalled) {
            return null;
        }
        String output = nvcc.inputReader(UTF_8).readAllAsString();
        if (nvcc.waitFor() != 0) {
            throw new IOException("nvcc ended with status " + nvcc.exitValue() + ":\n" + output);
        }
        return program;
    }

    private static Optional<Result> notMeasured(String reason) {
        System.err.println("CUDA C is not measured: " + reason);
        return Optional.empty();
    }
}
