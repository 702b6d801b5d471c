package dev.sugarcube.testing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;

/**
 * Puts the PTX of every kernel through {@code ptxas}, for the oldest architecture and for each other where it differs.
 * The newest gets all of the first batch, and of every batch in a thorough run. Starting ptxas takes longer than most
 * kernels do, so they go in batches, beside the tests.
 */
public final class PtxModules implements AutoCloseable {
    private static final int KERNELS_PER_BATCH = 100;
    private static final String OLDEST = ".sm_70.ptx";
    private static final String PORTABLE = ".sm_100.ptx";
    private static final Map<String, String> ARCHITECTURES =
            Map.of(OLDEST, "sm_70", ".sm_80.ptx", "sm_80", ".sm_90.ptx", "sm_90a", PORTABLE, "sm_121");

    private static final String END_OF_HEADER = ".address_size 64\n";
    private static final Pattern FILE_NUMBER = Pattern.compile("(\\.file|\\.loc|inlined_at) (\\d+)");
    private static final Pattern GLOBAL_NAME =
            Pattern.compile("(?m)^\\.(?!file|reqntid|maxntid)(?:func \\([^)]*\\))?.*? ([\\w$]+)[(\\[]");

    private final ExecutorService assembler = Executors.newSingleThreadExecutor();
    private final List<CompletableFuture<Optional<String>>> verdicts = new ArrayList<>();
    private final Set<String> seen = new HashSet<>();

    /** A run on chosen devices goes without, unless it asks. */
    static boolean isEnabled() {
        boolean everyDevice = System.getProperty("sugarcube.test.devices", "").isBlank();
        return Boolean.parseBoolean(System.getProperty("sugarcube.test.ptxas", String.valueOf(everyDevice)))
                && CudaTools.ptxas().isPresent();
    }

    /** Starts on the kernels that have been dumped, if they make a batch. */
    synchronized void assembleSome() {
        if (Dumps.endingIn(PORTABLE).size() >= KERNELS_PER_BATCH) {
            assemblePending();
        }
    }

    private void assemblePending() {
        boolean newestGetsAll = seen.isEmpty() || Breadth.isThorough();
        for (String suffix : List.of(OLDEST, PORTABLE, ".sm_80.ptx", ".sm_90.ptx")) {
            List<String> modules = new ArrayList<>();
            for (Path file : Dumps.endingIn(suffix)) {
                String module = take(file);
                if (seen.add(digestOf(module)) || (newestGetsAll && suffix.equals(PORTABLE))) {
                    modules.add(module);
                }
            }
            // Only modules of one version and target can be merged, and those that multiply fp8 have their own.
            modules.stream().collect(groupingBy(PtxModules::versionAndTargetOf)).forEach((header, alike) -> {
                String architecture = header.contains("sm_89") ? "sm_89" : requireNonNull(ARCHITECTURES.get(suffix));
                verdicts.add(CompletableFuture.supplyAsync(() -> complaintAbout(alike, architecture), assembler));
            });
        }
    }

    private static String take(Path file) {
        try {
            String text = Files.readString(file);
            Files.delete(file);
            return text;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String digestOf(String module) {
        String code = bodyOf(module)
                .lines()
                .map(String::stripLeading)
                .filter(line -> !line.startsWith(".loc ") && !line.startsWith(".file "))
                .map(line -> line.contains(".entry ") ? line.replaceFirst("\\.entry \\w+", "") : line)
                .collect(joining("\n"));
        return UUID.nameUUIDFromBytes(code.getBytes(StandardCharsets.UTF_8)).toString();
    }

    private static String versionAndTargetOf(String module) {
        return module.substring(module.indexOf(".version"), module.indexOf(END_OF_HEADER));
    }

    private static String bodyOf(String module) {
        return module.substring(module.indexOf(END_OF_HEADER) + END_OF_HEADER.length());
    }

    /** What ptxas has against modules of one target. Their text is then kept. */
    public static Optional<String> complaintAbout(List<String> modules, String architecture) {
        try {
            Path batch = Files.writeString(Files.createTempFile("sugarcube-" + architecture, ".ptx"), merge(modules));
            Path output = batch.resolveSibling(batch.getFileName() + ".cubin");
            String ptxas = CudaTools.ptxas().orElseThrow().toString();
            ProcessResult result = ProcessResult.of(
                    new ProcessBuilder(ptxas, "-O0", "-arch", architecture, "-o", output.toString(), batch.toString()));
            Files.deleteIfExists(output);
            if (result.status() != 0) {
                return Optional.of(batch + ": " + result.output());
            }
            Files.delete(batch);
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One module, in which each has names and file numbers of its own. */
    private static String merge(List<String> modules) {
        String first = modules.getFirst();
        StringBuilder merged = new StringBuilder(
                first.substring(0, first.length() - bodyOf(first).length()));
        int files = 0;
        for (int i = 0; i < modules.size(); i++) {
            String body = bodyOf(modules.get(i));
            for (String name : GLOBAL_NAME
                    .matcher(body)
                    .results()
                    .map(found -> found.group(1))
                    .toList()) {
                body = body.replaceAll("(?<![.\\w$])" + Pattern.quote(name) + "\\b", "$0_" + i);
            }
            int before = files;
            files += (int) body.lines().filter(line -> line.startsWith(".file")).count();
            merged.append(FILE_NUMBER
                    .matcher(body)
                    .replaceAll(found -> found.group(1) + " " + (before + Integer.parseInt(found.group(2)))));
        }
        return merged.toString();
    }

    @Override
    public synchronized void close() {
        assemblePending();
        assembler.close();
        assertThat(verdicts.stream().flatMap(verdict -> verdict.join().stream()))
                .as("complaints of ptxas")
                .isEmpty();
    }
}
