package dev.sugarcube.driver.wgpu;

import dev.sugarcube.testing.Prerequisites;
import dev.sugarcube.testing.ProcessResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The system's C compiler. */
final class CCompiler {
    private CCompiler() {}

    /** Compiles the text in the folder, which also takes the output. */
    static ProcessResult run(Path folder, String source, String... options) throws IOException {
        Files.writeString(folder.resolve("source.c"), source);
        List<String> command = new ArrayList<>(List.of("cc", "source.c"));
        command.addAll(List.of(options));
        try {
            return ProcessResult.of(new ProcessBuilder(command).directory(folder.toFile()));
        } catch (IOException e) {
            Prerequisites.require(false, "There is no cc on the PATH, so wgpu's headers and versions go unchecked.");
            throw e;
        }
    }
}
