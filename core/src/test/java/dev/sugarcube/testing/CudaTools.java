package dev.sugarcube.testing;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** NVIDIA's header and assembler, from the conda prefix that {@code SUGARCUBE_TEST_TOOLS} names. They need no GPU. */
public final class CudaTools {
    public static final String HOW_TO_GET = Prerequisites.HOW_TO_GET
            + "cuda-nvcc-tools=12.9 and cuda-cudart-dev=12.9 (conda-forge) in the prefix that SUGARCUBE_TEST_TOOLS names.";

    private CudaTools() {}

    public static Optional<Path> ptxas() {
        return find(List.of("bin/ptxas"));
    }

    public static Path requireHeader() {
        Optional<Path> header =
                find(List.of("targets/x86_64-linux/include/cuda.h", "targets/sbsa-linux/include/cuda.h"));
        Prerequisites.require(
                header.isPresent(), "There is no cuda.h, so the cuda driver's calls go unchecked. " + HOW_TO_GET);
        return header.orElseThrow();
    }

    private static Optional<Path> find(List<String> places) {
        String prefix = System.getenv("SUGARCUBE_TEST_TOOLS");
        return prefix == null
                ? Optional.empty()
                : places.stream()
                        .map(place -> Path.of(prefix, place))
                        .filter(Files::exists)
                        .findFirst();
    }
}
