package dev.sugarcube.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.KernelCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Checks the readable form of SPIR-V against Khronos's own tools. */
public final class SpirvTools {
    private SpirvTools() {}

    public static boolean areInstalled() {
        return SpirvModules.hasValidator();
    }

    /** Asserts that the module is valid, and that its text assembles to the same instructions. */
    public static void assertTextIsTheModule(KernelCode code, Path folder) throws IOException {
        Path binary = Files.write(folder.resolve("module.spv"), code.bytes(KernelCode.Language.SPIRV));
        Path text = Files.writeString(folder.resolve("module.txt"), code.text(KernelCode.Language.SPIRV));
        Path assembled = folder.resolve("assembled.spv");
        run("spirv-val", "--target-env", "vulkan1.2", binary.toString());
        run("spirv-as", "--target-env", "vulkan1.2", "-o", assembled.toString(), text.toString());
        assertThat(instructions(assembled)).isEqualTo(instructions(binary));
        assertThat(Files.readString(text)).as("operands without a name").doesNotContainPattern("!\\d+\\b");
    }

    /** With the ids numbered in order of first use. */
    private static String instructions(Path module) throws IOException {
        Map<String, String> ids = new HashMap<>();
        return Pattern.compile("%\\d+")
                .matcher(run("spirv-dis", "--raw-id", "--no-header", "--no-indent", module.toString()))
                .replaceAll(id -> ids.computeIfAbsent(id.group(), _ -> "%" + ids.size()));
    }

    private static String run(String... command) throws IOException {
        ProcessResult result = ProcessResult.of(new ProcessBuilder(command));
        assertThat(result.status()).as(result.output()).isZero();
        return result.output();
    }
}
