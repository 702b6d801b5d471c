package dev.sugarcube.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Collects the SPIR-V modules that Sugarcube emits, puts them through {@code spirv-val} and translates them to Metal's language. */
final class SpirvModules {
    private static final boolean HAS_VALIDATOR = findValidator();

    private SpirvModules() {}

    static boolean hasValidator() {
        return HAS_VALIDATOR;
    }

    static List<Path> pending() {
        return Dumps.endingIn(".spv");
    }

    static void validateAndDelete() {
        List<String> complaints = pending().parallelStream()
                .flatMap(module -> validateAndDelete(module).stream())
                .toList();
        assertThat(complaints).as("complaints of spirv-val and SPIRV-Cross").isEmpty();
    }

    private static Optional<String> validateAndDelete(Path module) {
        try {
            byte[] code = Files.readAllBytes(module);
            Optional<String> complaint = complaintOfValidator(module).or(() -> complaintOfTranslator(code));
            if (complaint.isEmpty()) {
                Files.delete(module);
                return Optional.empty();
            }
            // Renamed, it can be inspected and does not fail the next test too.
            Path kept = Files.move(
                    module, module.resolveSibling(module.getFileName() + "." + System.nanoTime() + ".invalid"));
            return Optional.of(kept + ": " + complaint.get());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<String> complaintOfValidator(Path module) throws IOException {
        if (!HAS_VALIDATOR) {
            return Optional.empty();
        }
        ProcessResult result =
                ProcessResult.of(new ProcessBuilder("spirv-val", "--target-env", "vulkan1.2", module.toString()));
        return result.status() == 0 ? Optional.empty() : Optional.of(result.output());
    }

    /**
     * Metal has no doubles, long atomics or cooperative matrices, so a module with them is the only kind that may fail.
     * A Mac refuses its kernel or gets other code for it, and the {@link RoundTrip} translates that.
     */
    private static Optional<String> complaintOfTranslator(byte[] module) {
        try {
            SpirvCross.toMetal(module);
            return Optional.empty();
        } catch (SpirvCross.TranslationException e) {
            return Macs.couldGet(module) ? Optional.of(e.getMessage()) : Optional.empty();
        }
    }

    private static boolean findValidator() {
        try {
            return ProcessResult.of(new ProcessBuilder("spirv-val", "--version"))
                            .status()
                    == 0;
        } catch (IOException notInstalled) {
            return false;
        }
    }
}
